import { JSONParser, TokenizerError, TokenParserError } from "@streamparser/json";
import { utf8Decoder } from "../http/streams.ts";
import { holdMemory } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import { formatMegabytes } from "../protocol/limits.ts";

/** The parser holds an item whole, so one that never ends must be cut off. The largest upload fits, as base64. */
const MAX_BYTES_BETWEEN_ITEMS = 8_000_000;
/** A batch of items is this much of the file, or one item. */
const BATCH_BYTES = 64 * 1024;
const MS_PER_BYTE = 1e-4;
/** An upload is in memory as pieces of text, as their sum, as bytes, and as the text that checks those. */
const COPIES_HELD = 4;
const SHAPE =
  'An import is { "format": 1, "tables": { "<name>": [rows] } }, or has format 2 and "hiddenTables" and "uploads" too';

/** The keys of each format's file, sorted. */
const KEYS = new Map<unknown, string>([
  [1, "format,tables"],
  [2, "format,hiddenTables,tables,uploads"],
]);

/** Says what is wrong with the file. */
export class BadExport extends Error {}

/** A row or an upload. */
export interface Item {
  part: "tables" | "hiddenTables" | "uploads";
  /** Empty for an upload. */
  table: string;
  index: number;
  value: unknown;
}

const PATHS = ["$.*", "$.tables.*", "$.tables.*.*", "$.hiddenTables.*", "$.hiddenTables.*.*", "$.uploads.*"];

async function* piecesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const pace = new Pace();
  for await (const bytes of body) {
    for (let start = 0; start < bytes.length; start += BATCH_BYTES) {
      const piece = bytes.subarray(start, start + BATCH_BYTES);
      yield piece;
      await pace.spend(piece.length * MS_PER_BYTE);
    }
  }
}

/** The rows and uploads of an export, a batch at a time. If it lists migrations, `onMigrations` is told before any row. */
export async function* itemsIn(
  body: ReadableStream<Uint8Array>,
  onMigrations: (list: unknown) => void,
): AsyncGenerator<Item[]> {
  const parser = new JSONParser({ paths: PATHS, keepStack: false });
  const items: Item[] = [];
  const keys = new Set<unknown>();
  let expectedKeys: string | undefined;
  let unusedBytes = 0;
  parser.onValue = ({ value, key, parent, stack }) => {
    const [part, ...path] = [...stack.slice(1).map((level) => level.key), key];
    if (part === "migrations") {
      // Rows are migrated as they arrive.
      if (keys.has("tables")) throw new BadExport('"migrations" must come before "tables"');
      return onMigrations(value);
    }
    keys.add(part);
    if (part === "format") {
      expectedKeys = KEYS.get(value);
      if (!expectedKeys) throw new BadExport(SHAPE);
      return;
    }
    if (part !== "tables" && part !== "hiddenTables" && part !== "uploads") throw new BadExport(SHAPE);
    const levels = part === "uploads" ? [Array] : [Object, Array];
    if (path.length < levels.length) {
      if (value?.constructor !== levels[path.length]) throw new BadExport(SHAPE);
      return;
    }
    if (typeof key !== "number" || !Array.isArray(parent)) throw new BadExport(SHAPE);
    // The parser would keep every item until its list ends, and so hold the whole file.
    parent.length = 0;
    items.push({ part, table: part === "uploads" ? "" : String(path[0]), index: key, value });
    unusedBytes = 0;
  };
  const decode = utf8Decoder("Nothing was imported: the file");
  let line = 1;
  function parse(bytes: Uint8Array): void {
    try {
      // The parser's own errors name its states, and no line.
      for (const text of decode(bytes, { stream: true }).split(/(?<=\n)|(?=\ufeff)/)) {
        // Even inside a string, it drops a leading U+FEFF as a byte order mark. So it gets one to drop.
        parser.write(text.replace(/^\ufeff/, "$&$&"));
        if (text.endsWith("\n")) line++;
      }
    } catch (error) {
      const isSyntax = error instanceof TokenizerError || error instanceof TokenParserError;
      throw isSyntax ? new BadExport(`line ${line} is not valid JSON in UTF-8`, { cause: error }) : error;
    }
  }

  let heldBytes = 0;
  const lease = holdMemory(0);
  try {
    for await (const bytes of piecesOf(body)) {
      unusedBytes += bytes.length;
      heldBytes += bytes.length;
      lease.resize(heldBytes * COPIES_HELD);
      parse(bytes);
      if (unusedBytes > MAX_BYTES_BETWEEN_ITEMS && items.length === 0)
        throw new BadExport(`A row or an upload is over ${formatMegabytes(MAX_BYTES_BETWEEN_ITEMS)}`);
      if (items.length === 0 || heldBytes < BATCH_BYTES) continue;
      yield items.splice(0);
      heldBytes = 0;
    }
    yield items;
  } finally {
    lease.release();
  }
  if (!parser.isEnded) throw new BadExport("The file ends before its JSON does");
  if ([...keys].sort().join() !== expectedKeys) throw new BadExport(SHAPE);
}
