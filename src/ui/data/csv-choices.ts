import type { CellFormat } from "../../protocol/csv.ts";

/** What a person has said of a file in the import dialog. Columns go by their numbers, from 1. */
export interface Choices {
  fields: Record<number, string | null>;
  formats: Record<number, CellFormat | undefined>;
  fill: Record<string, string>;
  headerLine?: number;
  encoding?: string;
  keepLastLines?: boolean;
}

export const NO_CHOICES: Choices = { fields: {}, formats: {}, fill: {} };

export const queryOfChoices = ({ fields, formats, fill, keepLastLines, ...rest }: Choices) =>
  ({
    ...rest,
    fields: JSON.stringify(fields),
    formats: JSON.stringify(formats),
    fill: JSON.stringify(fill),
    keepLastLines: keepLastLines ? "true" : "false",
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  }) as const;
