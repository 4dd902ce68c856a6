import { createColumnHelper, flexRender, tableFeatures, useTable } from "@tanstack/react-table";

type Person = { name: string };
const features = tableFeatures({});
const helper = createColumnHelper<typeof features, Person>();
const columns = helper.columns([helper.accessor("name", { header: "Name", cell: (cell) => <b>{cell.getValue().trim()}</b> })]);
// @ts-expect-error
helper.accessor("nmae", {});

export function People({ data }: { data: Person[] }) {
  const table = useTable({ features, columns, data });
  return <tbody>{table.getRowModel().rows.map((row) => <tr key={row.id}>{row.getAllCells().map((cell) => <td key={cell.id}>{flexRender(cell.column.columnDef.cell, cell.getContext())}</td>)}</tr>)}</tbody>;
}
