import type { CsvPreview } from "../../protocol/csv.ts";
import type { Choices } from "./csv-choices.ts";

const ENCODINGS = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  macintosh: "Western European (Mac)",
  shift_jis: "Japanese",
  gbk: "Chinese, simplified",
  big5: "Chinese, traditional",
  "euc-kr": "Korean",
};

const WHY = { title: "above the table", header: "the header again", units: "units", end: "a total or a note" };

/** The first rows, as they would be stored. */
export function CsvSample({ preview: { columns, sample } }: { preview: CsvPreview }) {
  const shown = columns.flatMap(({ field }, index) => (field ? { field, index } : []));
  if (shown.length === 0 || sample.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <section class="table-scroller csv-sample" aria-label="The first rows" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Line</th>
            {shown.map(({ field }) => (
              <th key={field}>{field}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sample.map(({ line, cells }) => (
            <tr key={line}>
              <td class="muted">{line}</td>
              {shown.map(({ field, index }) => (
                <td key={field}>{cells[index]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

interface CsvLayoutProps {
  preview: CsvPreview | undefined;
  choices: Choices;
  onChange(some: Partial<Choices>): void;
}

/** The lines that are left out, and the ways to correct how the file was taken apart. */
export function CsvLayout({ preview, choices, onChange }: CsvLayoutProps) {
  const leftOut = preview?.leftOut ?? [];
  return (
    <>
      {leftOut.length > 0 && (
        <ul class="csv-left-out" aria-label="Lines that are left out">
          {leftOut.map(({ line, why, text }) => (
            <li key={line}>
              Line {line} is left out as {WHY[why]}: <span class="muted">{text}</span>
            </li>
          ))}
        </ul>
      )}
      {(choices.keepLastLines || leftOut.some(({ why }) => why === "end")) && (
        <label class="checkbox">
          <input
            type="checkbox"
            checked={choices.keepLastLines}
            onChange={({ currentTarget }) => onChange({ keepLastLines: currentTarget.checked })}
          />
          Import the last lines too
        </label>
      )}
      <div class="csv-layout">
        <div class="field">
          <label for="csv-header">Line with the columns' names (0 for none)</label>
          <input
            id="csv-header"
            type="number"
            min={0}
            value={choices.headerLine ?? ""}
            placeholder={String(preview?.headerLine ?? "")}
            onInput={({ currentTarget: { value } }) =>
              onChange({ headerLine: value ? Number(value) : undefined, fields: {}, formats: {}, fill: {} })
            }
          />
        </div>
        {preview && !preview.encoding.startsWith("utf") && (
          <div class="field">
            <label for="csv-encoding">Alphabet</label>
            <select
              id="csv-encoding"
              value={choices.encoding ?? preview.encoding}
              onChange={({ currentTarget }) => onChange({ encoding: currentTarget.value })}
            >
              {Object.entries(ENCODINGS).map(([name, label]) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
            </select>
          </div>
        )}
      </div>
    </>
  );
}
