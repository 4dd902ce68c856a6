import { element, type Props } from "./props";

type BadgeProps = Props<"span"> & { variant?: "default" | "secondary" | "outline" | "destructive" };

export const Badge = ({ variant = "secondary", ...props }: BadgeProps) =>
  element("span", `ui-badge ui-badge-${variant}`, props);
