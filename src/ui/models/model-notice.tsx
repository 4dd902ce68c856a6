import { Notice } from "../components/notice.tsx";
import { catalog, currentModel, modelName, sameModel, trainsOnPrompts } from "./catalog.ts";

/** What a person should know about the current model before writing to it. */
export function ModelNotice() {
  const model = currentModel.value;
  const loaded = catalog.value.value;
  if (!model) return null;
  if (loaded?.notice && sameModel(model, loaded.default)) return <Notice tone="info">{loaded.notice}</Notice>;
  if (!trainsOnPrompts(model)) return null;
  return (
    <Notice tone="warning">
      {modelName(model)} is a contributor model: its maker trains on your prompts and code. Send nothing private.
    </Notice>
  );
}
