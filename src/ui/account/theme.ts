import { stored } from "../lib/stored.ts";

export type Theme = "system" | "light" | "dark";

export const theme = stored<Theme>("theme", "system");

theme.subscribe((current) => {
  document.documentElement.dataset.theme = current;
});
