import { signal, useSignal } from "@preact/signals";
import { Cloud, Server } from "lucide-preact";
import type { ModelChoice } from "../../protocol/models.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Problem } from "../components/notice.tsx";
import { Loading } from "../components/placeholder.tsx";
import { Segmented } from "../components/segmented.tsx";
import { catalog, currentModel, pickedModel, sameModel } from "./catalog.ts";
import { CustomModelForm } from "./custom-model-form.tsx";
import { ModelList } from "./model-list.tsx";

export const SOURCES = [
  { value: "catalog", label: "Providers", icon: Cloud },
  { value: "custom", label: "Custom server", icon: Server },
] as const;

function ModelChooser({ settle }: { settle(picked: boolean): void }) {
  const source = useSignal<"catalog" | "custom">(pickedModel.value?.provider === "custom" ? "custom" : "catalog");
  const loaded = catalog.value.value;

  function pick(model: ModelChoice | null) {
    pickedModel.value = model;
    settle(true);
  }

  function providers() {
    if (loaded) return <ModelList providers={loaded.providers} current={currentModel.value} offersKeys onPick={pick} />;
    if (!catalog.error.value) return <Loading label="Loading the models" />;
    return <Problem text={catalog.error.value} action={<Button onClick={catalog.load}>Try again</Button>} />;
  }

  return (
    <Dialog title="Choose a model" wide onClose={() => settle(false)}>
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

const request = signal<{ settle(picked: boolean): void }>();

/** Resolves true once the person has picked a model, and false when they back out. */
export function chooseModel(): Promise<boolean> {
  return new Promise((resolve) => {
    const own = {
      settle(picked: boolean) {
        if (request.peek() === own) request.value = undefined;
        resolve(picked);
      },
    };
    request.value = own;
  });
}

/** Shows whenever `chooseModel` is waiting. */
export const ModelDialog = () => (request.value ? <ModelChooser {...request.value} /> : null);
