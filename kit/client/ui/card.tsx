import { styled } from "./props";

export const Card = styled("section", "ui-card");
export const CardTitle = styled("h2", "ui-title");
export const CardDescription = styled("p", "ui-hint");
