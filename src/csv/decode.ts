import { ApiError } from "../protocol/errors.ts";

const SAVE_AS_CSV = "In Excel, choose Save As and then CSV UTF-8";

/** By their first bytes. */
const OTHER_FILES: [start: string, what: string][] = [
  ["PK\x03\x04", "a workbook or a zip"],
  ["\xd0\xcf\x11\xe0", "an Excel workbook"],
  ["%PDF", "a PDF"],
];

function markedEncoding(start: string): string | undefined {
  if (start.startsWith("\xef\xbb\xbf")) return "utf-8";
  if (start.startsWith("\xff\xfe") || (start[1] === "\0" && start[3] === "\0")) return "utf-16le";
  if (start.startsWith("\xfe\xff") || (start[0] === "\0" && start[2] === "\0")) return "utf-16be";
  return undefined;
}

function decodeAs(encoding: string, bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** A file that is not Unicode is taken for Windows-1252, which Excel saves in western Europe and the Americas. */
export function decodeCsv(bytes: Uint8Array, chosen?: string): { text: string; encoding: string } {
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  const other = OTHER_FILES.find(([mark]) => start === mark);
  if (other) throw new ApiError("bad_request", `This file is ${other[1]}, and not CSV. ${SAVE_AS_CSV}`);
  const known = markedEncoding(start) ?? chosen;
  for (const encoding of known ? [known] : ["utf-8", "windows-1252"]) {
    const text = decodeAs(encoding, bytes);
    if (text !== undefined && !text.slice(0, 20).includes("\0")) return { text, encoding };
  }
  throw new ApiError("bad_request", `This file is not ${known ? `${known} ` : ""}text. ${SAVE_AS_CSV}`);
}
