import { useComputed, useSignal, useSignalEffect } from "@preact/signals";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { stored } from "../lib/stored.ts";
import { KeyField } from "./key-field.tsx";
import { keepKey, keyFor } from "./keys.ts";

const lastUsed = stored<Omit<Extract<ModelChoice, { provider: "custom" }>, "provider">>("custom-model", {
  baseUrl: "",
  id: "",
});

export function CustomModelForm({ onPick }: { onPick(model: ModelChoice): void }) {
  const baseUrl = useSignal(lastUsed.value.baseUrl);
  const id = useSignal(lastUsed.value.id);
  const context = useSignal(String(lastUsed.value.contextTokens ?? ""));
  const key = useSignal("");
  const keptKey = useComputed(
    () => URL.canParse(baseUrl.value) && keyFor({ provider: "custom", id: "", baseUrl: baseUrl.value }),
  );
  useSignalEffect(() => {
    key.value = keptKey.value || "";
  });

  function pick() {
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
      <Field
        label="Base URL"
        type="url"
        pattern="https?://[^@?#]+"
        placeholder="http://localhost:11434/v1"
        hint="Any OpenAI-compatible Chat Completions server, such as Ollama. The builder's server calls it."
        required
        value={baseUrl}
      />
      <Field label="Model name" pattern=".*\S.*" maxLength={200} required value={id} />
      <Field
        label="Context size in tokens (optional)"
        pattern="\d*"
        hint="The chat is summarised before it outgrows this."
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
