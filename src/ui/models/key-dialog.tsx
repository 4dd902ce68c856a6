import { useSignal } from "@preact/signals";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/form.tsx";
import { catalog, modelName, providerName } from "./catalog.ts";
import { KeyField } from "./key-field.tsx";
import { KEY_PAGES } from "./key-pages.ts";
import { type KeyRequest, keepKey, keyFor, keyRequest } from "./keys.ts";

export const KeyPage = ({ href }: { href: string }) => (
  <a href={href} target="_blank" rel="noopener noreferrer">
    Get a key at {new URL(href).host}
  </a>
);

function OtherProviders({ model, onChoose }: { model: ModelChoice; onChoose(): void }) {
  const others = catalog.value.value?.providers.filter(({ id }) => id !== model.provider) ?? [];
  const names = [...others.map(({ name }) => name), "a server of your own, such as Ollama"];
  return (
    <div class="other-providers">
      <p class="muted">You can also use {new Intl.ListFormat("en", { type: "disjunction" }).format(names)}.</p>
      <Button onClick={onChoose}>Choose another model</Button>
    </div>
  );
}

function KeyForm({ model, chooseAnother, settle }: KeyRequest) {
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
          {kept && ` The key in use ends in ${kept.slice(-4)}.`}{" "}
          {model.provider !== "custom" && <KeyPage href={KEY_PAGES[model.provider]} />}
        </p>
        <KeyField label="API key" value={key} required autofocus />
        <footer>
          {kept && <Button onClick={() => keep("")}>Forget key</Button>}
          <Button type="submit" variant="primary">
            Save key
          </Button>
        </footer>
      </Form>
      {chooseAnother && !kept && <OtherProviders model={model} onChoose={() => settle(chooseAnother())} />}
    </Dialog>
  );
}

/** Shows whenever `askForKey` is waiting. */
export const KeyDialog = () => (keyRequest.value ? <KeyForm {...keyRequest.value} /> : null);
