import { useSignal } from "@preact/signals";
import { Cloud, Cpu, KeyRound, Server } from "lucide-preact";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Problem } from "../components/notice.tsx";
import { Loading } from "../components/placeholder.tsx";
import { Segmented } from "../components/segmented.tsx";
import { catalog, currentModel, modelName, pickedModel, providerName, sameModel } from "./catalog.ts";
import { CustomModelForm } from "./custom-model-form.tsx";
import { askForKey, keyFor, lacksKey } from "./keys.ts";
import { ModelList } from "./model-list.tsx";

const SOURCES = [
  { value: "catalog", label: "Providers", icon: Cloud },
  { value: "custom", label: "Custom server", icon: Server },
] as const;

function ModelDialog({ onClose }: { onClose(): void }) {
  const source = useSignal<"catalog" | "custom">(pickedModel.value?.provider === "custom" ? "custom" : "catalog");
  const loaded = catalog.value.value;

  function pick(model: ModelChoice | null) {
    pickedModel.value = model;
    onClose();
  }

  function providers() {
    if (loaded) return <ModelList providers={loaded.providers} onPick={pick} />;
    if (!catalog.error.value) return <Loading label="Loading the models" />;
    return <Problem text={catalog.error.value} action={<Button onClick={catalog.load}>Try again</Button>} />;
  }

  return (
    <Dialog title="Choose a model" wide onClose={onClose}>
      <div class="row spread">
        <Segmented label="Where the model runs" options={SOURCES} value={source} />
        {loaded && !sameModel(loaded.default, currentModel.value) && (
          <Button variant="quiet" onClick={() => pick(null)}>
            Use the default
          </Button>
        )}
      </div>
      {source.value === "custom" ? <CustomModelForm onPick={pick} /> : providers()}
    </Dialog>
  );
}

/** The buttons for the current model and its key. */
export function ModelPicker() {
  const open = useSignal(false);
  const model = currentModel.value;
  const name = model ? modelName(model) : "Choose a model";
  const setOpen = (value: boolean) => () => {
    open.value = value;
  };
  return (
    <>
      <Button variant="quiet" icon={Cpu} class="model-name" label={`Model: ${name}`} onClick={setOpen(true)}>
        {name}
      </Button>
      {model && (
        <Button
          variant="quiet"
          icon={KeyRound}
          label={`${keyFor(model) ? "Change" : "Add"} key for ${providerName(model)}`}
          onClick={() => askForKey(model)}
        >
          {lacksKey(model) && "Add key"}
        </Button>
      )}
      {open.value && <ModelDialog onClose={setOpen(false)} />}
    </>
  );
}
