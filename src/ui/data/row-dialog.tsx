import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { valueAt } from "../../protocol/columns.ts";
import type { RowValues, TableInfo } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { api, failedWith, messageOf } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { newId } from "../lib/new-id.ts";
import { useTask } from "../lib/task.ts";
import { FieldEditor } from "./field-editor.tsx";
import { blankOf } from "./values.ts";
import type { WhichTable } from "./view.ts";

interface RowDialogProps {
  which: WhichTable;
  table: TableInfo;
  /** Without one, a row is added. */
  row?: Row;
  moments: Set<string>;
  onSaved(): void;
  onClose(): void;
}

const valuesOf = (entries: [name: string, value: unknown][]) =>
  Object.fromEntries(entries.map(([name, value]) => [name, value ?? null])) as RowValues;

/** An edit sends only the fields that were changed, so what the app wrote to the others meanwhile stays. */
export function RowDialog({ which, table, row, moments, onSaved, onClose }: RowDialogProps) {
  const changed = useSignal(new Map<string, unknown>());
  /** That a field of this edit has been changed by somebody else. */
  const isWarned = useSignal(false);
  const key = useMemo(newId, []);
  const task = useTask();
  const shown = table.fields.map((field) => {
    const first = row ? valueAt(row, [field.name]) : blankOf(field);
    return { field, value: changed.value.has(field.name) ? changed.value.get(field.name) : first };
  });

  async function edit(row: Row) {
    const names = table.fields.map(({ name }) => name).filter((name) => changed.value.has(name));
    const values = valuesOf(names.map((name) => [name, changed.value.get(name)]));
    const seen = isWarned.value ? undefined : valuesOf(names.map((name) => [name, valueAt(row, [name])]));
    try {
      await api("PATCH /v1/projects/{id}/apps/{app}/tables/{table}/{row}", {
        ...which,
        row: row.id,
        body: { values, seen },
      });
    } catch (error) {
      if (!failedWith(error, "stale")) throw error;
      isWarned.value = true;
      throw new Error(`${messageOf(error)}. Save again to replace that with what this form has.`);
    }
  }

  function add() {
    const body = { values: valuesOf(shown.map(({ field, value }) => [field.name, value])) };
    return api("POST /v1/projects/{id}/apps/{app}/tables/{table}", {
      ...which,
      body,
      headers: { "Idempotency-Key": key },
    });
  }

  async function save() {
    await (row ? edit(row) : add());
    onSaved();
    onClose();
  }

  return (
    <Dialog title={row ? `Edit a row of ${table.name}` : `Add a row to ${table.name}`} onClose={onClose}>
      <Form class="stack row-form" onSubmit={() => task.run(save)}>
        {which.app === "live" && <Notice tone="warning">This is the live app. Visitors see the change at once.</Notice>}
        {row && (
          <small>
            id <code>{row.id}</code>
            <br />
            Last changed {formatTime(row.updatedAt)}
          </small>
        )}
        {shown.map(({ field, value }) => (
          <FieldEditor
            key={field.name}
            which={which}
            name={field.name}
            path={field.name}
            info={field}
            value={value}
            moments={moments}
            onChange={(next) => {
              changed.value = new Map(changed.value).set(field.name, next);
            }}
          />
        ))}
        <div class="stack dialog-end">
          <Problem text={task.error.value} />
          <footer>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant="primary" busy={task.busy.value}>
              {row ? "Save" : "Add"}
            </Button>
          </footer>
        </div>
      </Form>
    </Dialog>
  );
}
