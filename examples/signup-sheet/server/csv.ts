/** A spreadsheet runs a cell that starts with one of these as a formula. */
const FORMULA = /^[=+\-@\t\r]/;

const cell = (text: string) => `"${(FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;

export const toCsv = (rows: string[][]): string => rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
