import type { Caller } from "../../protocol/accounts.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { type Settings, settingsFor } from "../../protocol/settings.ts";
import { resolveModel } from "./catalog.ts";
import { defaultKey } from "./keys.ts";

export const keyRequired = (): ApiError =>
  new ApiError("model_key_required", "Send this provider's key in the header X-Model-Key");

/** Throws unless the model exists, and this caller has brought a key for it or needs none. */
export function checkModel(caller: Caller, model: ModelChoice, key: string | undefined, settings: Settings): void {
  resolveModel(model, settings);
  if (key === undefined && defaultKey(model, settingsFor(caller, settings)) === undefined) throw keyRequired();
}
