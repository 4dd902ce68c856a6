import { signal } from "@preact/signals";
import type { ModelChoice } from "../../protocol/models.ts";
import { stored } from "../lib/stored.ts";
import { providerOf } from "./catalog.ts";

const NO_KEYS: Record<string, string> = {};

/** These belong to the sign-in that this browser has now, and end with it. */
const keys = stored("model-keys", NO_KEYS);

export const hasKeys = (): boolean => Object.keys(keys.value).length > 0;

export function forgetKeys(): void {
  keys.value = NO_KEYS;
}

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

export interface KeyRequest {
  model: ModelChoice;
  /** Offered in place of giving a key, where any model would do. */
  chooseAnother?(): Promise<boolean>;
  settle(goesOn: boolean | Promise<boolean>): void;
}

/** The question that the key dialog shows. */
export const keyRequest = signal<KeyRequest>();

/** Resolves true once the person has saved a key or chosen another model, and false when they back out. */
export function askForKey(model: ModelChoice, chooseAnother?: KeyRequest["chooseAnother"]): Promise<boolean> {
  keyRequest.peek()?.settle(false);
  return new Promise((resolve) => {
    const request: KeyRequest = {
      model,
      chooseAnother,
      settle(goesOn) {
        if (keyRequest.peek() === request) keyRequest.value = undefined;
        resolve(goesOn);
      },
    };
    keyRequest.value = request;
  });
}
