import { type Signal, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { MIN_CONTEXT_TOKENS } from "../../protocol/limits.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { storedForUser } from "../lib/stored.ts";
import { KeyField } from "./key-field.tsx";
import { keepKey, keyFor } from "./keys.ts";

const lastUsed = storedForUser<Omit<Extract<ModelChoice, { provider: "custom" }>, "provider">>("custom-model", {
  baseUrl: "",
  id: "",
});

const TOO_SMALL = `The agent needs at least ${MIN_CONTEXT_TOKENS.toLocaleString("en-US")} tokens`;

export const BaseUrlField = ({ value }: { value: Signal<string> }) => (
  <Field
    label="Base URL"
    type="url"
    pattern="https?://[^@?#]+"
    mismatch="Give an address that starts with http:// or https://, and holds no password, ? or #"
    maxLength={2000}
    placeholder="http://localhost:11434/v1"
    hint="Any OpenAI-compatible Chat Completions server, such as Ollama. The builder's server calls it."
    required
    value={value}
  />
);

export function CustomModelForm({ onPick }: { onPick(model: ModelChoice): void }) {
  const baseUrl = useSignal(lastUsed.value.baseUrl);
  const id = useSignal(lastUsed.value.id);
  const context = useSignal(String(lastUsed.value.contextTokens ?? ""));
  const tooSmall = useSignal<string>();
  const key = useSignal("");
  const keptKey = useComputed(
    () => URL.canParse(baseUrl.value) && keyFor({ provider: "custom", id: "", baseUrl: baseUrl.value }),
  );
  useSignalEffect(() => {
    key.value = keptKey.value || "";
  });

  function pick() {
    if (context.value !== "" && Number(context.value) < MIN_CONTEXT_TOKENS) {
      tooSmall.value = context.value;
      return;
    }
    lastUsed.value = {
      baseUrl: baseUrl.value.trim(),
      id: id.value.trim(),
      contextTokens: Number(context.value) || undefined,
    };
    const model = { provider: "custom", ...lastUsed.value } as const;
    keepKey(model, key.value);
    onPick(model);
  }

  return (
    <Form class="stack" onSubmit={pick}>
      <BaseUrlField value={baseUrl} />
      <Field label="Model name" pattern=".*\S.*" maxLength={200} required value={id} />
      <Field
        label="Context size in tokens (optional)"
        pattern="\d{0,9}"
        mismatch="Give a whole number, in digits alone"
        problem={tooSmall.value === context.value ? TOO_SMALL : undefined}
        hint="The chat is summarised before it outgrows this. Left empty, it is what the server says, or else 128,000."
        value={context}
      />
      <KeyField label="API key (optional)" value={key} />
      <footer>
        <Button type="submit" variant="primary">
          Use this model
        </Button>
      </footer>
    </Form>
  );
}
