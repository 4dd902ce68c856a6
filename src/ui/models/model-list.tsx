import { useSignal } from "@preact/signals";
import { Check, Eye, KeyRound } from "lucide-preact";
import type { ModelChoice, ModelInfo, ProviderInfo } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { sameModel, trainsOnPrompts } from "./catalog.ts";
import { askForKey, keyFor } from "./keys.ts";

/** More than this of one provider wait behind "Show all". */
const SHOWN_AT_FIRST = 6;

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 3 });

/** A router's price depends on the model that it picks, and is listed as negative. */
const priceOf = ({ price }: ModelInfo) =>
  price.input < 0 ? "Price varies" : `${dollars.format(price.input)} / ${dollars.format(price.output)}`;

interface Choosing {
  current: ModelChoice | undefined;
  /** The keys that this browser keeps for the chat can be changed here. */
  offersKeys?: boolean;
  onPick(model: ModelChoice): void;
}

function ProviderGroup({
  provider,
  models,
  current,
  offersKeys,
  onPick,
}: Choosing & { provider: ProviderInfo; models: ModelInfo[] }) {
  const expanded = useSignal(false);
  const choiceOf = ({ id }: ModelInfo): ModelChoice => ({ provider: provider.id, id });
  const isCurrent = (model: ModelInfo) => sameModel(choiceOf(model), current);
  const ordered = models.toSorted((a, b) => Number(isCurrent(b)) - Number(isCurrent(a)));
  const [first] = ordered;
  if (!first) return null;
  const keyAction = keyFor(choiceOf(first)) ? "Change key" : provider.hasFallbackKey ? "Use my own key" : "Add key";

  return (
    <section aria-label={provider.name}>
      <header>
        <h3>{provider.name}</h3>
        {offersKeys && (
          <Button variant="quiet" icon={KeyRound} onClick={() => askForKey(choiceOf(first))}>
            {keyAction}
          </Button>
        )}
      </header>
      {(expanded.value ? ordered : ordered.slice(0, SHOWN_AT_FIRST)).map((model) => (
        <button
          key={model.id}
          type="button"
          class="choice"
          title={model.id}
          aria-pressed={isCurrent(model)}
          onClick={() => onPick(choiceOf(model))}
        >
          <Check class="tick" />
          <span class="name">{model.name}</span>
          {trainsOnPrompts(model) && <span class="badge warning">Trains on prompts</span>}
          {model.vision && (
            <span class="badge">
              <Eye /> Vision
            </span>
          )}
          <span class="price">{priceOf(model)}</span>
        </button>
      ))}
      {!expanded.value && ordered.length > SHOWN_AT_FIRST && (
        <Button
          variant="quiet"
          class="more"
          onClick={() => {
            expanded.value = true;
          }}
        >
          Show all {ordered.length}
        </Button>
      )}
    </section>
  );
}

export function ModelList({ providers, ...choosing }: Choosing & { providers: ProviderInfo[] }) {
  const search = useSignal("");
  const words = search.value.toLowerCase().split(/\s+/);
  const groups = providers.map((provider) => ({
    provider,
    models: provider.models.filter(({ id, name }) =>
      words.every((word) => `${provider.name} ${name} ${id}`.toLowerCase().includes(word)),
    ),
  }));
  return (
    <>
      <Field
        label="Search models"
        type="search"
        hint="Prices are for a million tokens, in / out."
        autofocus
        value={search}
      />
      <div class="model-list">
        {groups.map((group) => (
          <ProviderGroup key={group.provider.id} {...group} {...choosing} />
        ))}
        {groups.every(({ models }) => models.length === 0) && (
          <p class="muted" role="status">
            No model matches. A custom server can run any other.
          </p>
        )}
      </div>
    </>
  );
}
