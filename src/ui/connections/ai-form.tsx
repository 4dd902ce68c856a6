import { useSignal } from "@preact/signals";
import { Cpu } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import type { AiConnectionBody, AiStatus } from "../../protocol/ai.ts";
import { ASSUMED_PRICE } from "../../protocol/ai-limits.ts";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Segmented } from "../components/segmented.tsx";
import { useTask } from "../lib/task.ts";
import { catalog, modelName, providerName, trainsOnPrompts } from "../models/catalog.ts";
import { BaseUrlField } from "../models/custom-model-form.tsx";
import { KeyPage } from "../models/key-dialog.tsx";
import { KeyField } from "../models/key-field.tsx";
import { KEY_PAGES } from "../models/key-pages.ts";
import { SOURCES } from "../models/model-dialog.tsx";
import { ModelList } from "../models/model-list.tsx";

const DOLLARS = { pattern: "\\s*\\d{1,4}(\\.\\d{1,6})?\\s*", mismatch: "Give an amount under 10000, such as 2.50" };

interface AiFormProps {
  status: AiStatus;
  save(body: AiConnectionBody): Promise<void>;
  onCancel?(): void;
}

interface ChoiceProps {
  model: ModelChoice | undefined;
  onPick(model: ModelChoice): void;
}

function CatalogChoice({ model, onPick }: ChoiceProps) {
  const isOpen = useSignal(false);
  function close(picked?: ModelChoice) {
    isOpen.value = false;
    if (picked) onPick(picked);
  }
  return (
    <div class="row">
      <Button icon={Cpu} class="model-name" onClick={() => (isOpen.value = true)}>
        {model ? `${modelName(model)} at ${providerName(model)}` : "Choose the app's model"}
      </Button>
      {isOpen.value && (
        <Dialog title="Choose the app's model" wide onClose={() => close()}>
          <Loaded resource={catalog} label="Loading the models">
            {({ providers }) => <ModelList providers={providers} current={model} onPick={close} />}
          </Loaded>
        </Dialog>
      )}
    </div>
  );
}

export function AiForm({ status, save, onCancel }: AiFormProps) {
  const saved = status.model;
  const server = saved?.provider === "custom" ? saved : undefined;
  const source = useSignal<"catalog" | "custom">(server ? "custom" : "catalog");
  const picked = useSignal(server ? undefined : saved);
  const [baseUrl, name, key] = [useSignal(server?.baseUrl ?? ""), useSignal(server?.id ?? ""), useSignal("")];
  const [cap, calls] = [useSignal(String(status.dailyDollars)), useSignal(String(status.visitorCalls))];
  const given = status.price?.source === "owner" && server ? status.price : undefined;
  const [priceIn, priceOut] = [useSignal(String(given?.input ?? "")), useSignal(String(given?.output ?? ""))];
  const task = useTask();

  const isCustom = source.value === "custom";
  const model: ModelChoice | undefined = isCustom
    ? { provider: "custom", id: name.value.trim(), baseUrl: baseUrl.value.trim() }
    : picked.value;
  const isSamePlace =
    model?.provider === "custom" ? model.baseUrl === server?.baseUrl : model?.provider === saved?.provider;
  const keepsKey = status.hasKey && isSamePlace;
  const hasPrice = (priceIn.value + priceOut.value).trim() !== "";

  // A key that was typed for one provider must not go to the next.
  useLayoutEffect(() => {
    key.value = "";
  }, [model?.provider]);

  function submit() {
    const price = hasPrice ? { input: Number(priceIn.value), output: Number(priceOut.value) } : null;
    const limits = { dailyDollars: Number(cap.value), visitorCalls: Number(calls.value) };
    return task.run(() => save({ model, key: key.value.trim() || undefined, ...limits, ...(isCustom && { price }) }));
  }

  const keyHint = (
    <>
      {keepsKey
        ? "Leave it empty to keep the saved key."
        : "The builder keeps it for this app, whose code never sees it."}{" "}
      {model && model.provider !== "custom" && <KeyPage href={KEY_PAGES[model.provider]} />}
    </>
  );
  return (
    <>
      <div class="row">
        <Segmented label="Where the app's model runs" options={SOURCES} value={source} />
      </div>
      {/* Outside the form, which Enter in the list's search would send. */}
      {!isCustom && <CatalogChoice model={model} onPick={(choice) => (picked.value = choice)} />}
      {model && (
        <Form class="stack" onSubmit={submit}>
          {trainsOnPrompts(model) && <Notice tone="warning">This model trains on what visitors send to it.</Notice>}
          {isCustom && <BaseUrlField value={baseUrl} />}
          {isCustom && <Field label="Model name" pattern=".*\S.*" maxLength={200} required value={name} />}
          <KeyField
            label={isCustom ? "Model key (optional)" : "Model key"}
            required={!isCustom && !keepsKey}
            hint={keyHint}
            value={key}
          />
          {isCustom && (
            <div class="field-pair">
              <Field
                label="Dollars per million tokens in"
                {...DOLLARS}
                placeholder={String(ASSUMED_PRICE.input)}
                hint="The cap counts calls at these prices."
                required={hasPrice}
                value={priceIn}
              />
              <Field
                label="Dollars per million tokens out"
                {...DOLLARS}
                placeholder={String(ASSUMED_PRICE.output)}
                hint="Give 0 and 0 for a server of your own."
                required={hasPrice}
                value={priceOut}
              />
            </div>
          )}
          <div class="field-pair">
            <Field
              label="Daily cap in dollars"
              {...DOLLARS}
              hint="For the live app and Preview together."
              required
              value={cap}
            />
            <Field
              label="Daily calls for each visitor"
              pattern="\s*\d{1,5}\s*"
              mismatch="Give a whole number under 100000"
              hint="The jobs that they cause count too."
              required
              value={calls}
            />
          </div>
          <Problem text={task.error.value} />
          <div class="row">
            <Button type="submit" variant="primary" busy={task.busy.value}>
              {status.isConnected ? "Save" : "Connect the model"}
            </Button>
            {onCancel && <Button onClick={onCancel}>Cancel</Button>}
          </div>
        </Form>
      )}
      {!model && onCancel && (
        <div class="row">
          <Button onClick={onCancel}>Cancel</Button>
        </div>
      )}
    </>
  );
}
