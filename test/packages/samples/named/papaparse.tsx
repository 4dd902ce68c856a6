import Papa, { type ParseResult } from "papaparse";
import type { ChangeEvent } from "react";

type Row = { name: string };

export function Upload() {
  function read(event: ChangeEvent<HTMLInputElement>) {
    const file = event.target.files?.[0];
    if (file) Papa.parse<Row>(file, { header: true, skipEmptyLines: true, complete: ({ data }) => alert(data[0]?.name) });
  }
  const parsed: ParseResult<Row> = Papa.parse<Row>(Papa.unparse([{ name: "a" }]), { header: true });
  // @ts-expect-error
  parsed.rows;
  // @ts-expect-error
  Papa.unparse([], { header: "yes" });
  return <input type="file" onChange={read} />;
}
