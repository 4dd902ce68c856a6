import { signal } from "@preact/signals";
import type { ModelChoice } from "../../protocol/models.ts";
import { stored } from "../lib/stored.ts";
import { providerOf } from "./catalog.ts";

const keys = stored<Record<string, string>>("model-keys", {});

/** A custom server's key is filed under its origin, so that a change of URL never sends it elsewhere. */
const slotOf = (model: ModelChoice) => (model.provider === "custom" ? new URL(model.baseUrl).origin : model.provider);

export const keyFor = (model: ModelChoice): string | undefined => keys.value[slotOf(model)];

/** An empty key forgets the one that was kept. */
export function keepKey(model: ModelChoice, key: string): void {
  const { [slotOf(model)]: _, ...others } = keys.value;
  keys.value = key.trim() ? { ...others, [slotOf(model)]: key.trim() } : others;
}

export const lacksKey = (model: ModelChoice): boolean =>
  model.provider !== "custom" && !keyFor(model) && !providerOf(model)?.hasFallbackKey;

/** The question that the key dialog shows. */
export const keyRequest = signal<{ model: ModelChoice; settle(saved: boolean): void }>();

/** Resolves true once the person has saved a key, and false when they back out. */
export function askForKey(model: ModelChoice): Promise<boolean> {
  keyRequest.peek()?.settle(false);
  return new Promise((resolve) => {
    const request = {
      model,
      settle(saved: boolean) {
        if (keyRequest.peek() === request) keyRequest.value = undefined;
        resolve(saved);
      },
    };
    keyRequest.value = request;
  });
}
