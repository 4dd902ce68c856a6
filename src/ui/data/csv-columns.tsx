import { allColumnsOf, isTime } from "../../protocol/columns.ts";
import type { CellFormat, CsvPreview } from "../../protocol/csv.ts";
import type { TableInfo } from "../../protocol/data.ts";
import type { Choices } from "./csv-choices.ts";

const FORMATS: Record<CellFormat, string> = {
  decimalPoint: "Numbers like 1,234.56",
  decimalComma: "Numbers like 1.234,56",
  dayFirst: "Dates like 31/12/2026",
  monthFirst: "Dates like 12/31/2026",
};

interface CsvColumnsProps {
  table: TableInfo;
  preview: CsvPreview;
  choices: Choices;
  onChange(some: Partial<Choices>): void;
}

/** Which of the file's columns goes to which field, and what new rows get in the required fields that are left. */
export function CsvColumns({ table, preview, choices, onChange }: CsvColumnsProps) {
  const columns = allColumnsOf(table.fields);
  const fieldOf = (index: number) => {
    const chosen = choices.fields[index + 1];
    return chosen === undefined ? (preview.columns[index]?.field ?? null) : chosen;
  };

  /** Every column is then fixed, so that none takes a field that another has just given up. */
  function send(index: number, field: string | null) {
    const kept = (at: number) => (fieldOf(at) === field ? null : fieldOf(at));
    onChange({
      fields: Object.fromEntries(preview.columns.map((_, at) => [at + 1, at === index ? field : kept(at)])),
      formats: { ...choices.formats, [index + 1]: undefined },
      fill: Object.fromEntries(Object.entries(choices.fill).filter(([name]) => name !== field)),
    });
  }
  function fill(name: string, text: string | undefined) {
    const others = Object.entries(choices.fill).filter(([other]) => other !== name);
    onChange({ fill: Object.fromEntries(text === undefined ? others : [...others, [name, text]]) });
  }

  return (
    <ul class="csv-columns" aria-label="Columns">
      <li class="muted">
        <small>Column in the file</small>
        <small>Field in {table.name}</small>
      </li>
      {preview.columns.map(({ header, example, field, format, formats }, index) => {
        const name = header || `Column ${index + 1}`;
        const isText = columns.some((column) => column.name === field && column.type === "string" && !isTime(column));
        return (
          <li key={index}>
            <div>
              <strong>{name}</strong>
              <small>{example}</small>
            </div>
            <div class="field">
              <select
                aria-label={`Field for ${name}`}
                value={fieldOf(index) ?? ""}
                onChange={({ currentTarget }) => send(index, currentTarget.value || null)}
              >
                <option value="">Leave out</option>
                {columns.map((column) => (
                  <option key={column.name}>{column.name}</option>
                ))}
              </select>
              {formats.length > 0 && (
                <select
                  aria-label={`Format of ${name}`}
                  value={choices.formats[index + 1] ?? format ?? ""}
                  onChange={({ currentTarget: { selectedIndex } }) =>
                    onChange({ formats: { ...choices.formats, [index + 1]: formats[selectedIndex - 1] } })
                  }
                >
                  <option value="">{isText ? "Keep as written" : "Choose a format…"}</option>
                  {formats.map((each) => (
                    <option key={each} value={each}>
                      {FORMATS[each]}
                    </option>
                  ))}
                </select>
              )}
            </div>
          </li>
        );
      })}
      {preview.missing.map((name) => {
        const column = columns.find((each) => each.name === name);
        const mayBeEmpty = column?.type !== "number" && !column?.choices;
        const value = Object.hasOwn(choices.fill, name) ? choices.fill[name] : undefined;
        return (
          <li key={name}>
            <div>
              <strong>{name}</strong>
              <small>Not in the file. Every new row gets:</small>
            </div>
            <div class="field">
              <input
                type="text"
                aria-label={`Value for ${name}`}
                placeholder={column?.choices?.join(", ")}
                value={value ?? ""}
                onInput={({ currentTarget }) => fill(name, currentTarget.value || undefined)}
              />
              {mayBeEmpty && !value && (
                <label class="checkbox">
                  <input
                    type="checkbox"
                    checked={value === ""}
                    onChange={({ currentTarget }) => fill(name, currentTarget.checked ? "" : undefined)}
                  />
                  Leave {name} empty
                </label>
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
