import { Cpu, KeyRound } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { currentModel, modelName, providerName } from "./catalog.ts";
import { askForKey, keyFor, lacksKey } from "./keys.ts";
import { chooseModel } from "./model-dialog.tsx";

/** The buttons for the current model and its key. */
export function ModelPicker() {
  const model = currentModel.value;
  const name = model ? modelName(model) : "Choose a model";
  return (
    <>
      <Button variant="quiet" icon={Cpu} class="model-name" label={`Model: ${name}`} onClick={chooseModel}>
        {name}
      </Button>
      {model && (
        <Button
          variant="quiet"
          icon={KeyRound}
          label={`${keyFor(model) ? "Change" : "Add"} key for ${providerName(model)}`}
          onClick={() => askForKey(model, chooseModel)}
        >
          {lacksKey(model) && "Add key"}
        </Button>
      )}
    </>
  );
}
