import { computed } from "@preact/signals";
import type { ModelChoice, ProviderInfo } from "../../protocol/models.ts";
import { api } from "../lib/api.ts";
import { Resource } from "../lib/resource.ts";
import { storedForUser } from "../lib/stored.ts";

export const catalog = new Resource(() => api("GET /v1/models"));

/** What the person picked, if anything. */
export const pickedModel = storedForUser<ModelChoice | null>("model", null);

export const providerOf = ({ provider }: ModelChoice): ProviderInfo | undefined =>
  catalog.value.value?.providers.find(({ id }) => id === provider);

const infoOf = (model: ModelChoice) => providerOf(model)?.models.find(({ id }) => id === model.id);

/** The model for the next message: the pick while it is still offered, or else the server's default. */
export const currentModel = computed((): ModelChoice | undefined => {
  const picked = pickedModel.value;
  return picked && (picked.provider === "custom" || infoOf(picked)) ? picked : catalog.value.value?.default;
});

export const modelName = (model: ModelChoice): string => infoOf(model)?.name ?? model.id;

export const providerName = (model: ModelChoice): string =>
  model.provider === "custom" ? new URL(model.baseUrl).host : (providerOf(model)?.name ?? model.provider);

export const trainsOnPrompts = ({ id }: { id: string }): boolean => /\bcontributor\b/.test(id);

export const sameModel = (a: ModelChoice, b: ModelChoice | undefined): boolean =>
  a.provider === b?.provider && a.id === b.id && baseUrlOf(a) === baseUrlOf(b);

const baseUrlOf = (model: ModelChoice) => (model.provider === "custom" ? model.baseUrl : undefined);
