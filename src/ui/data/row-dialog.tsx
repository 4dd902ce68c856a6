import { useSignal } from "@preact/signals";
import type { AppKind, RowValues, TableInfo } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { useTask } from "../lib/task.ts";
import { type FieldInfo, textIn, valueFrom } from "./values.ts";

function Input({ field, value, onInput }: { field: FieldInfo; value: string; onInput(typed: string): void }) {
  const shared = {
    id: `field-${field.name}`,
    value,
    onInput: (event: { currentTarget: { value: string } }) => onInput(event.currentTarget.value),
  };
  if (field.type === "number") return <input type="number" step="any" required={!field.optional} {...shared} />;
  if (field.type !== "boolean") return <textarea rows={1} {...shared} />;
  return (
    <select {...shared}>
      {field.optional && <option value="">Not set</option>}
      <option>true</option>
      <option>false</option>
    </select>
  );
}

interface RowDialogProps {
  app: AppKind;
  table: TableInfo;
  row: Row;
  onSave(values: RowValues): Promise<void>;
  onClose(): void;
}

/** Only the fields that were typed in are sent, so what the app wrote to the others meanwhile stays. */
export function RowDialog({ app, table, row, onSave, onClose }: RowDialogProps) {
  const typed = useSignal(new Map<FieldInfo["name"], string>());
  const task = useTask();
  const values = () =>
    Object.fromEntries(
      table.fields
        .filter(({ name }) => typed.value.has(name))
        .map((field) => [field.name, valueFrom(field, typed.value.get(field.name) ?? "")]),
    );
  return (
    <Dialog title={`Edit a row of ${table.name}`} onClose={onClose}>
      <Form class="stack" onSubmit={() => task.run(() => onSave(values()).then(onClose))}>
        {app === "live" && <Notice tone="warning">This is the live app. Visitors see the change at once.</Notice>}
        <small>
          id <code>{row.id}</code>
        </small>
        {table.fields.map((field) => (
          <div key={field.name} class="field">
            <label for={`field-${field.name}`}>{field.name}</label>
            <Input
              field={field}
              value={typed.value.get(field.name) ?? textIn(row, field.name)}
              onInput={(text) => {
                typed.value = new Map(typed.value).set(field.name, text);
              }}
            />
          </div>
        ))}
        <Problem text={task.error.value} />
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={task.busy.value}>
            Save
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
