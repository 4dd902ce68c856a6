import * as z from "zod";
import { inJson, Selection } from "./data.ts";

export const CsvExportQuery = Selection.extend({
  separator: z
    .enum(["comma", "semicolon"])
    .default("comma")
    .describe("With `semicolon`, numbers have a decimal comma, as Excel expects where people write them so"),
});
export type CsvExportQuery = z.infer<typeof CsvExportQuery>;

/** How a column's numbers or dates are written. */
export const CellFormat = z.enum(["decimalPoint", "decimalComma", "dayFirst", "monthFirst"]);
export type CellFormat = z.infer<typeof CellFormat>;

const isAccepted = (make: (name: string) => unknown) => (name: string) => {
  try {
    return Boolean(make(name));
  } catch {
    return false;
  }
};

const ColumnNumber = z.string().regex(/^[1-9]\d{0,2}$/, "A column is named by its number, from 1");
const Flag = z.enum(["true", "false"]).default("false");

/** What a person says of a file. What is left out is found from the file. */
export const CsvChoices = z.object({
  fields: inJson(z.record(ColumnNumber, z.string().nullable()))
    .optional()
    .describe('JSON: the field for each column, or null to leave it out, as in {"1":"name","2":null}'),
  formats: inJson(z.record(ColumnNumber, CellFormat))
    .optional()
    .describe('JSON: decimalPoint, decimalComma, dayFirst or monthFirst for each column, as in {"3":"dayFirst"}'),
  fill: inJson(z.record(z.string(), z.string()))
    .optional()
    .describe('JSON: the text that every new row gets in a field that no column goes to, as in {"city":"Porto"}'),
  headerLine: z.coerce.number().int().min(0).optional().describe("The line with the columns' names, or 0 for none"),
  encoding: z
    .string()
    .refine(
      isAccepted((name) => new TextDecoder(name)),
      "Name an encoding, such as windows-1250",
    )
    .optional(),
  timeZone: z
    .string()
    .refine(
      isAccepted((timeZone) => new Intl.DateTimeFormat("en", { timeZone })),
      "Name a time zone, such as Europe/Lisbon",
    )
    .default("UTC")
    .describe("Of dates that name none"),
  keepLastLines: Flag.describe("Imports the lines at the end that look like totals or notes"),
});
export type CsvChoices = z.infer<typeof CsvChoices>;

export const CsvImportQuery = CsvChoices.extend({
  update: Flag.describe("Lets a line change the row that has its id"),
});
export type CsvImportQuery = z.infer<typeof CsvImportQuery>;

const LeftOut = z.array(
  z.object({ line: z.int(), why: z.enum(["title", "header", "units", "end"]), text: z.string() }),
);

export const CsvImported = z
  .object({
    added: z.int(),
    updated: z.int(),
    unchanged: z.int(),
    leftOut: LeftOut.optional().describe("The lines that were not taken for rows, if there are any"),
  })
  .meta({ id: "CsvImported" });
export type CsvImported = z.infer<typeof CsvImported>;

export const CsvPreview = z
  .object({
    ...CsvImported.shape,
    encoding: z.string(),
    headerLine: z.int(),
    columns: z.array(
      z.object({
        header: z.string(),
        example: z.string(),
        field: z.string().nullable(),
        format: CellFormat.optional().describe("How it is read"),
        formats: z.array(CellFormat).describe("Those that can be chosen"),
      }),
    ),
    missing: z.array(z.string()).describe("The required fields that no column goes to"),
    sample: z
      .array(z.object({ line: z.int(), cells: z.array(z.string()) }))
      .describe("The first rows, as they are read"),
    leftOut: LeftOut,
    notes: z.array(z.string()).describe("What to check. None stops the import"),
    problems: z.array(z.string()).describe("The first of those that stop it"),
    problemCount: z.int(),
    importedAt: z.string().optional().describe("When this very file was imported into this table, within a day"),
  })
  .meta({ id: "CsvPreview" });
export type CsvPreview = z.infer<typeof CsvPreview>;
