import type { ModelChoice } from "../../protocol/models.ts";
import { catalog, currentModel } from "./catalog.ts";
import { askForKey, lacksKey } from "./keys.ts";
import { chooseModel } from "./model-dialog.tsx";

/** The current model, once it has a key. `undefined` when the person backs out of giving one. */
export async function readyModel(): Promise<ModelChoice | undefined> {
  if (!catalog.value.value) await catalog.load();
  const model = currentModel.value;
  if (!model) throw new Error(catalog.error.value ?? "The list of models is still loading. Try again in a moment.");
  if (!lacksKey(model)) return model;
  return (await askForKey(model, chooseModel)) ? readyModel() : undefined;
}
