import { ArrowDown, ArrowUp, Pencil, Trash2 } from "lucide-preact";
import { clip } from "../../lib/words.ts";
import { type Column, isId, isTime, valueAt } from "../../protocol/columns.ts";
import type { TablePage } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import { Button } from "../components/button.tsx";
import { shownText, titleOf } from "./values.ts";
import type { View } from "./view.ts";

const CELL_CHARACTERS = 200;

interface GridProps {
  name: string;
  columns: Column[];
  page: TablePage;
  moments: Set<string>;
  view: View;
  isCurrent: boolean;
  onSort(sorting: Pick<View, "sort" | "order">): void;
  onEdit(row: Row): void;
  onDelete(row: Row): void;
}

function Cell({ column, row, page, moments }: { column: Column; row: Row } & Pick<GridProps, "page" | "moments">) {
  const value = valueAt(row, column.path);
  const { refTable, refersTo } = column.item ?? column;
  const labelOf = (id: unknown) => (refTable ? page.labels?.[`${refTable}/${id}`] : page.labels?.[`@user/${id}`]) ?? id;
  const labelled = !refersTo ? value : Array.isArray(value) ? value.map(labelOf) : labelOf(value);
  const text = clip(shownText(column, labelled, moments.has(column.name)), CELL_CHARACTERS);
  const isNumber = column.type === "number" && !moments.has(column.name);
  const kind = isId(column) && labelled === value ? "id" : isTime(column) ? "muted" : isNumber ? "number" : undefined;
  return (
    <td class={kind} title={text.length > 20 ? text : undefined}>
      {column.choices && text ? <span class="badge">{text}</span> : text}
    </td>
  );
}

export function Grid(props: GridProps) {
  const { name, columns, page, moments, view, isCurrent, onSort, onEdit, onDelete } = props;
  const before = page.newer ?? 0;
  /** Up, then down, then as it was. */
  const sortBy = (sort: string) =>
    onSort(view.sort !== sort ? { sort, order: "asc" } : view.order === "asc" ? { sort, order: "desc" } : {});
  return (
    <div class="table-scroller" aria-busy={!isCurrent}>
      <table aria-label={name}>
        <thead>
          <tr>
            {columns.map((column) => {
              const order = view.sort === column.name ? view.order : undefined;
              const isNumber = column.type === "number" && !moments.has(column.name);
              return (
                <th key={column.name} class={isNumber ? "number" : undefined} aria-sort={order && `${order}ending`}>
                  <button type="button" title={`Sort by ${titleOf(column)}`} onClick={() => sortBy(column.name)}>
                    {titleOf(column)}
                    {order && (order === "asc" ? <ArrowUp /> : <ArrowDown />)}
                  </button>
                </th>
              );
            })}
            <th class="actions">
              <span class="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {page.rows.map((row, index) => (
            <tr key={row.id}>
              {columns.map((column) => (
                <Cell key={column.name} column={column} row={row} page={page} moments={moments} />
              ))}
              <td class="actions">
                <Button
                  variant="quiet"
                  icon={Pencil}
                  label={`Edit row ${before + index + 1}`}
                  onClick={() => onEdit(row)}
                />
                <Button
                  variant="quiet"
                  icon={Trash2}
                  label={`Delete row ${before + index + 1}`}
                  onClick={() => onDelete(row)}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
