import { useSignal } from "@preact/signals";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/form.tsx";
import { modelName, providerName } from "./catalog.ts";
import { KeyField } from "./key-field.tsx";
import { keepKey, keyFor, keyRequest } from "./keys.ts";

function KeyForm({ model, settle }: { model: ModelChoice; settle(saved: boolean): void }) {
  const key = useSignal("");
  const provider = providerName(model);
  const kept = keyFor(model);

  function keep(value: string) {
    keepKey(model, value);
    settle(keyFor(model) !== undefined);
  }

  return (
    <Dialog title={`${kept ? "Change" : "Add"} your ${provider} key`} onClose={() => settle(false)}>
      <Form class="stack" onSubmit={() => keep(key.value)}>
        <p class="muted">
          {modelName(model)} runs on your own account with {provider}.
          {kept && ` The key in use ends in ${kept.slice(-4)}.`}
        </p>
        <KeyField label="API key" value={key} required autofocus />
        <footer>
          {kept && <Button onClick={() => keep("")}>Forget key</Button>}
          <Button type="submit" variant="primary">
            Save key
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}

/** Shows whenever `askForKey` is waiting. */
export const KeyDialog = () => (keyRequest.value ? <KeyForm {...keyRequest.value} /> : null);
