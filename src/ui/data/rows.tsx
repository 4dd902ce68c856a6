import { useSignal } from "@preact/signals";
import { ChevronLeft, ChevronRight, Pencil, Trash2 } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { clip } from "../../lib/words.ts";
import type { AppKind, TableInfo } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import { RowDialog } from "./row-dialog.tsx";
import { textIn } from "./values.ts";

const PAGE_ROWS = 25;

interface RowsProps {
  projectId: string;
  app: AppKind;
  table: TableInfo;
  revision: unknown;
  onChange(): void;
}

export function Rows({ projectId, app, table, revision, onChange }: RowsProps) {
  /** The cursor of each page after the first, up to the one that shows. */
  const cursors = useSignal<string[]>([]);
  const editing = useSignal<Row>();
  const which = { id: projectId, app, table: table.name };
  const query = { limit: PAGE_ROWS, cursor: cursors.value.at(-1) };
  const page = useResource("GET /v1/projects/{id}/apps/{app}/tables/{table}", { ...which, query }, revision);
  const before = page.value.value?.newer ?? 0;

  const edit = (row?: Row) => () => {
    editing.value = row;
  };
  const turn = (to: string[]) => () => {
    cursors.value = to;
  };
  const remove = (row: Row) =>
    ask({
      title: "Delete this row?",
      text: app === "live" ? "It is the live app's, and cannot be brought back." : "It is deleted from Preview alone.",
      action: "Delete",
      danger: true,
      run: () =>
        api("DELETE /v1/projects/{id}/apps/{app}/tables/{table}/{row}", { ...which, row: row.id }).then(onChange),
    });

  const isEmptied = cursors.value.length > 0 && page.value.value?.rows.length === 0;
  useLayoutEffect(() => {
    if (isEmptied) cursors.value = cursors.value.slice(0, -1);
  }, [page, isEmptied]);

  const edited = editing.value;
  return (
    <>
      <Loaded resource={page} label="Loading the rows">
        {({ rows, next }) =>
          rows.length === 0 ? (
            !isEmptied && (
              <Placeholder title={`No rows in ${table.name}`} text="What people save in the app shows here." />
            )
          ) : (
            <>
              <div class="table-scroller">
                <table aria-label={table.name}>
                  <thead>
                    <tr>
                      <th>id</th>
                      {table.fields.map(({ name }) => (
                        <th key={name}>{name}</th>
                      ))}
                      <th>Created</th>
                      <th class="actions">
                        <span class="unseen">Actions</span>
                      </th>
                    </tr>
                  </thead>
                  <tbody>
                    {rows.map((row, index) => (
                      <tr key={row.id}>
                        <td class="id" title={row.id}>
                          {row.id}
                        </td>
                        {table.fields.map(({ name }) => (
                          <td key={name}>{clip(textIn(row, name), 200)}</td>
                        ))}
                        <td class="muted">{formatTime(row.createdAt)}</td>
                        <td class="actions">
                          <Button
                            variant="quiet"
                            icon={Pencil}
                            label={`Edit row ${before + index + 1}`}
                            onClick={edit(row)}
                          />
                          <Button
                            variant="quiet"
                            icon={Trash2}
                            label={`Delete row ${before + index + 1}`}
                            onClick={() => remove(row)}
                          />
                        </td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </div>
              <footer class="pane-bar">
                <small>{`${before + 1} to ${before + rows.length} of ${table.rows}, newest first`}</small>
                <div class="row end">
                  <Button
                    icon={ChevronLeft}
                    label="Newer rows"
                    disabled={before === 0}
                    onClick={turn(cursors.value.slice(0, -1))}
                  />
                  <Button
                    icon={ChevronRight}
                    label="Older rows"
                    disabled={!next}
                    onClick={turn([...cursors.value, next ?? ""])}
                  />
                </div>
              </footer>
            </>
          )
        }
      </Loaded>
      {/* Apart from the rows, so that what is typed in it outlasts whatever the app does to them. */}
      {edited && (
        <RowDialog
          app={app}
          table={table}
          row={edited}
          onSave={(values) =>
            api("PATCH /v1/projects/{id}/apps/{app}/tables/{table}/{row}", {
              ...which,
              row: edited.id,
              body: { values },
            }).then(onChange)
          }
          onClose={edit()}
        />
      )}
    </>
  );
}
