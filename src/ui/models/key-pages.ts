import type { CatalogProvider } from "../../protocol/models.ts";

/** Where each provider gives out keys. */
export const KEY_PAGES: Record<CatalogProvider, string> = {
  opencode: "https://opencode.ai/auth",
  "opencode-go": "https://opencode.ai/auth",
  anthropic: "https://console.anthropic.com/settings/keys",
  openai: "https://platform.openai.com/api-keys",
  google: "https://aistudio.google.com/apikey",
  openrouter: "https://openrouter.ai/settings/keys",
};
