import type { ModelChoice } from "../../protocol/models.ts";
import type { Settings } from "../../protocol/settings.ts";

/** The server's own key, which goes to OpenCode Zen and nowhere else. */
export const fallbackKey = (provider: ModelChoice["provider"], settings: Settings): string | undefined =>
  provider === "opencode" ? settings.OPENCODE_ZEN_KEY : undefined;

/** The key of a run that brought none. It is empty for a custom server, which may need none. */
export const defaultKey = ({ provider }: ModelChoice, settings: Settings): string | undefined =>
  provider === "custom" ? "" : fallbackKey(provider, settings);

const destinationOf = (choice: ModelChoice) => (choice.provider === "custom" ? choice.baseUrl : choice.provider);

/** Whether a key that was given for one model may be sent to the other. */
export const sharesKey = (a: ModelChoice, b: ModelChoice): boolean => destinationOf(a) === destinationOf(b);
