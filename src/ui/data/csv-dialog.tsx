import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { counted } from "../../lib/words.ts";
import type { CsvImported } from "../../protocol/csv.ts";
import type { TableInfo } from "../../protocol/data.ts";
import { formatMegabytes, MAX_CSV_BYTES } from "../../protocol/limits.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Loading } from "../components/placeholder.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { newId } from "../lib/new-id.ts";
import { Resource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import { type Choices, NO_CHOICES, queryOfChoices } from "./csv-choices.ts";
import { CsvColumns } from "./csv-columns.tsx";
import { CsvLayout, CsvSample } from "./csv-details.tsx";
import { TYPING_MS, type WhichTable } from "./view.ts";

interface CsvDialogProps {
  which: WhichTable;
  table: TableInfo;
  file: File;
  onImported(): void;
  onClose(): void;
}

function actionOf({ added, updated }: CsvImported): string {
  if (updated === 0) return `Add ${counted(added, "row")}`;
  return added === 0 ? `Change ${counted(updated, "row")}` : `Add ${counted(added, "row")} and change ${updated}`;
}

const outcomeOf = ({ added, updated, unchanged }: CsvImported) =>
  `Added ${counted(added, "row")}${updated ? `, changed ${updated}` : ""}${unchanged ? `, and left ${unchanged} the same` : ""}.`;

/** Shows what a file would do to a table, lets a person correct that, and imports it. */
export function CsvDialog({ which, table, file, onImported, onClose }: CsvDialogProps) {
  const choices = useSignal(NO_CHOICES);
  const done = useSignal<CsvImported>();
  const task = useTask();
  const { key, bytes, resource } = useMemo(() => {
    // A copy, so that what is imported is what was shown, even if the file is saved again meanwhile.
    const bytes = file.size > MAX_CSV_BYTES ? undefined : file.arrayBuffer().then((buffer) => new Blob([buffer]));
    const resource = new Resource(async () => {
      if (!bytes)
        throw new Error(`A CSV file holds at most ${formatMegabytes(MAX_CSV_BYTES)}. Split it, and import each part.`);
      const asked = choices.peek();
      const input = { ...which, query: queryOfChoices(asked), body: await bytes };
      return { ...(await api("POST /v1/projects/{id}/apps/{app}/csv/{table}/preview", input)), asked };
    });
    return { key: newId(), bytes, resource };
  }, []);
  useEffect(() => {
    const timer = setTimeout(resource.load, choices.value === NO_CHOICES ? 0 : TYPING_MS);
    return () => clearTimeout(timer);
  }, [choices.value]);

  const [preview, refusal] = [resource.value.value, resource.error.value];
  const isCurrent = preview?.asked === choices.value;
  const isReady = isCurrent && preview.problemCount === 0 && preview.added + preview.updated > 0;
  function change(some: Partial<Choices>) {
    choices.value = { ...choices.value, ...some };
  }
  async function run() {
    if (!isReady || !bytes) return;
    const query = { ...queryOfChoices(preview.asked), update: preview.updated > 0 ? "true" : "false" } as const;
    const input = { ...which, query, body: await bytes, headers: { "Idempotency-Key": key } };
    done.value = await api("POST /v1/projects/{id}/apps/{app}/csv/{table}", input);
    onImported();
  }

  const title = `Import ${file.name} into ${table.name}`;
  if (done.value) {
    return (
      <Dialog title={title} onClose={onClose}>
        <p role="status">{outcomeOf(done.value)}</p>
        <footer>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </footer>
      </Dialog>
    );
  }
  const more = preview ? preview.problemCount - preview.problems.length : 0;
  const problems = [...(preview?.problems ?? []), ...(more > 0 ? [`and ${counted(more, "more problem")}`] : [])];
  const warnings =
    preview &&
    [
      which.app === "live" && "This is the live app. Visitors see the rows at once.",
      preview.importedAt &&
        preview.updated + preview.unchanged === 0 &&
        `This file was imported on ${formatTime(preview.importedAt)}. Its rows would be added again.`,
      preview.updated > 0 &&
        `By its id column, this file changes ${counted(preview.updated, "row")} that the table has. To add new rows instead, leave that column out.`,
      ...preview.notes,
    ].filter(Boolean);
  return (
    <Dialog title={title} wide onClose={onClose}>
      <Form class="stack" onSubmit={() => task.run(run)}>
        <Problem text={refusal} action={bytes && <Button onClick={resource.load}>Try again</Button>} />
        {!preview && !refusal && <Loading label="Reading the file" />}
        {preview && (
          <>
            {!refusal && <Problem text={problems.join("\n")} />}
            {warnings?.[0] && <Notice tone="warning">{warnings.join("\n")}</Notice>}
            {preview.unchanged > 0 && (
              <Notice tone="info">
                The table has {counted(preview.unchanged, "row")} of this file already, by id, with the same values.
              </Notice>
            )}
            <CsvColumns table={table} preview={preview} choices={choices.value} onChange={change} />
            <CsvSample preview={preview} />
          </>
        )}
        {bytes && (preview || refusal) && <CsvLayout preview={preview} choices={choices.value} onChange={change} />}
        <div class="stack dialog-end">
          <Problem text={task.error.value} />
          <footer>
            {isCurrent && preview.problemCount > 0 && <small>{counted(preview.problemCount, "problem")} above</small>}
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant="primary" disabled={!isReady} busy={task.busy.value}>
              {isReady ? actionOf(preview) : "Import"}
            </Button>
          </footer>
        </div>
      </Form>
    </Dialog>
  );
}
