import { useSignal } from "@preact/signals";
import { ChevronLeft, ChevronRight, FileDown, FileUp, ListFilter, Plus } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { allColumnsOf, ID_COLUMN } from "../../protocol/columns.ts";
import type { TableInfo } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import { MAX_FILTERS, MAX_SEARCH_CHARACTERS } from "../../protocol/limits.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { FileButton } from "../components/file-button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { api, urlOf } from "../lib/api.ts";
import { CsvDialog } from "./csv-dialog.tsx";
import { Filters, filterOn } from "./filters.tsx";
import { Grid } from "./grid.tsx";
import { RowDialog } from "./row-dialog.tsx";
import { holdsTimes } from "./values.ts";
import { queryOf, usePage, type View, viewInUrl, type WhichTable, within } from "./view.ts";

/** Where people write 1,5, their Excel splits a line at semicolons. */
const SEPARATOR = (1.5).toLocaleString().includes(",") ? "semicolon" : "comma";

interface RowsProps {
  which: WhichTable;
  table: TableInfo;
  revision: unknown;
  onChange(): void;
}

export function Rows({ which, table, revision, onChange }: RowsProps) {
  const columns = allColumnsOf(table.fields);
  const asked = useSignal(useMemo(viewInUrl, []));
  const view = within(columns, asked.value);
  const { page, isCurrent, back, forward } = usePage(which, view, revision);
  const dialog = useSignal<{ row?: Row; file?: File }>();
  const query = queryOf(view);
  const isNarrowed = Boolean(query.search ?? query.filters);

  // Remembered, so that a filter that keeps no row still takes a date.
  const moments = useMemo(() => new Set<string>(), []);
  for (const column of columns) if (holdsTimes(column, page.value.value?.rows ?? [])) moments.add(column.name);

  function change(some: Partial<View>) {
    asked.value = { ...view, ...some };
  }
  function open(what?: typeof dialog.value) {
    dialog.value = what;
  }
  function changed() {
    page.load();
    onChange();
  }
  const remove = (row: Row) =>
    ask({
      title: "Delete this row?",
      text:
        which.app === "live"
          ? "It is the live app's, and cannot be brought back."
          : "It is deleted from Preview alone.",
      action: "Delete",
      danger: true,
      run: () =>
        api("DELETE /v1/projects/{id}/apps/{app}/tables/{table}/{row}", { ...which, row: row.id }).then(changed),
    });

  const none = isNarrowed ? (
    <Placeholder title="No rows match" text={`Nothing in ${table.name} passes this search and these filters.`}>
      <Button onClick={() => change({ search: "", filters: [] })}>Show all rows</Button>
    </Placeholder>
  ) : (
    <Placeholder
      title={`No rows in ${table.name}`}
      text="What people save in the app shows here. You can also add a row, or import a CSV file."
    />
  );
  const { row, file } = dialog.value ?? {};
  return (
    <>
      <div class="pane-bar data-tools">
        <div class="field">
          <input
            type="search"
            aria-label={`Search ${table.name}`}
            placeholder="Search"
            maxLength={MAX_SEARCH_CHARACTERS}
            value={view.search}
            onInput={({ currentTarget }) => change({ search: currentTarget.value })}
          />
        </div>
        <Button
          variant="quiet"
          icon={ListFilter}
          label="Add a filter"
          disabled={view.filters.length >= MAX_FILTERS}
          onClick={() => change({ filters: [...view.filters, filterOn(columns[1] ?? ID_COLUMN, moments)] })}
        >
          Filter
        </Button>
        <div class="row end">
          <FileButton
            variant="quiet"
            icon={FileUp}
            label="Import CSV"
            accept=".csv,.tsv,.txt,text/csv"
            onPick={([file]) => file && open({ file })}
          >
            Import CSV
          </FileButton>
          <a
            class="button quiet"
            href={urlOf("GET /v1/projects/{id}/apps/{app}/csv/{table}", {
              ...which,
              query: { ...query, separator: SEPARATOR },
            })}
            download
            aria-label="Export CSV"
            title={isNarrowed ? "Export the rows that match" : "Export every row"}
          >
            <FileDown />
            <span>Export CSV</span>
          </a>
          <Button icon={Plus} label="Add row" onClick={() => open({})}>
            Add row
          </Button>
        </div>
      </div>
      {view.filters.length > 0 && (
        <Filters
          which={which}
          columns={columns}
          filters={view.filters}
          moments={moments}
          onChange={(filters) => change({ filters })}
        />
      )}
      <Loaded resource={page} label="Loading the rows">
        {(shown) => {
          const { rows, next, newer = 0, total = table.rows } = shown;
          if (rows.length === 0) return isCurrent && none;
          const [from, to, all] = [newer + 1, newer + rows.length, total].map((count) => count.toLocaleString());
          return (
            <>
              <Grid
                name={table.name}
                columns={columns}
                page={shown}
                moments={moments}
                view={view}
                isCurrent={isCurrent}
                onSort={({ sort, order }) => change({ sort, order })}
                onEdit={(row) => open({ row })}
                onDelete={remove}
              />
              <footer class="pane-bar">
                <small role="status">
                  {isCurrent || page.error.value
                    ? `${from} to ${to} of ${all}${isNarrowed ? " that match" : ""}${view.sort ? "" : ", newest first"}`
                    : "Looking…"}
                </small>
                <div class="row end">
                  <Button
                    icon={ChevronLeft}
                    label={view.sort ? "Previous rows" : "Newer rows"}
                    disabled={newer === 0}
                    onClick={back}
                  />
                  <Button
                    icon={ChevronRight}
                    label={view.sort ? "Next rows" : "Older rows"}
                    disabled={!next}
                    onClick={() => forward(next ?? "")}
                  />
                </div>
              </footer>
            </>
          );
        }}
      </Loaded>
      {/* Apart from the rows, so that what is typed in one outlasts whatever the app does to them. */}
      {file && <CsvDialog which={which} table={table} file={file} onImported={changed} onClose={() => open()} />}
      {dialog.value && !file && (
        <RowDialog which={which} table={table} row={row} moments={moments} onSaved={changed} onClose={() => open()} />
      )}
    </>
  );
}
