import { type Entry, Reader, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { tooLarge } from "../http/streams.ts";
import { clip } from "../lib/words.ts";
import { ApiError, isApiError, messageOf } from "../protocol/errors.ts";
import { MAX_ZIP_BYTES } from "../protocol/limits.ts";
import type { Sql } from "../storage/sql.ts";
import type { FileAccess } from "./access.ts";
import { checkFileSize, checkUsage, NO_USAGE } from "./draft.ts";
import { CAPSULE_FOLDERS } from "./zip-export.ts";

const PART_BYTES = 64 * 1024;
/** It counts the entries that are left out too. */
const MAX_ENTRIES = 100_000;

/** What an operating system or a package manager put there, and git's own folder. */
const LEFT_OUT = /(?:^|\/)(?:__MACOSX|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|node_modules|\.git)(?:\/|$)/;

/** A zip's directory is at its end, so an upload is kept in a table and read from there. */
class StoredUpload extends Reader<Sql> {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    super(sql);
    this.#sql = sql;
    this.size = 0;
  }

  async fill(upload: ReadableStream<Uint8Array>): Promise<void> {
    await this.#sql.exec("CREATE TABLE zip_upload (start INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT");
    for await (const chunk of upload) {
      if (this.size + chunk.length > MAX_ZIP_BYTES) throw tooLarge("A zip", MAX_ZIP_BYTES);
      for (let at = 0; at < chunk.length; at += PART_BYTES)
        await this.#sql.run("INSERT INTO zip_upload VALUES (?, ?)", this.size + at, chunk.slice(at, at + PART_BYTES));
      this.size += chunk.length;
    }
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    const parts = await this.#sql.all<{ start: number; bytes: Uint8Array }>(
      "SELECT * FROM zip_upload WHERE start >= (SELECT max(start) FROM zip_upload WHERE start <= ?1) AND start < ?1 + ?2",
      ...[start, length],
    );
    const from = start - (parts[0]?.start ?? start);
    return new Uint8Array(Buffer.concat(parts.map(({ bytes }) => bytes)).subarray(from, from + length));
  }
}

/** Windows may part folders with backslashes. */
function partsOf({ filename }: Entry): string[] {
  const parts = filename.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  if (parts.includes("..")) throw new Error(`${clip(filename, 200)} points outside the zip`);
  return parts;
}

const isFolder = (entry: Entry) => entry.directory || entry.filename.endsWith("\\");

/** macOS writes an accent apart from its letter. A file keeps that spelling only if another has the usual one. */
function composeNames(entries: { parts: string[]; entry: Entry }[]): void {
  const files = new Set(entries.flatMap(({ parts, entry }) => (isFolder(entry) ? [] : parts.join("/"))));
  for (const item of entries) {
    const parts = item.parts.map((part) => part.normalize());
    item.parts = files.has(parts.join("/")) ? item.parts : parts;
  }
}

async function listEntries(zip: ZipReader<unknown>): Promise<{ path: string; entry: Entry }[]> {
  const kept: { parts: string[]; entry: Entry }[] = [];
  const usage = { ...NO_USAGE };
  let seen = 0;
  for await (const entry of zip.getEntriesGenerator()) {
    if (++seen > MAX_ENTRIES) throw new ApiError("limit_reached", `A zip holds at most ${MAX_ENTRIES} entries`);
    const parts = partsOf(entry);
    if (parts.length === 0 || LEFT_OUT.test(parts.join("/"))) continue;
    if (entry.encrypted) throw new Error("it has a password");
    checkFileSize(parts.join("/"), entry.uncompressedSize);
    usage.files += isFolder(entry) ? 0 : 1;
    usage.bytes += entry.uncompressedSize;
    usage.nodes++;
    checkUsage(usage);
    kept.push({ parts, entry });
  }
  composeNames(kept);
  const [top] = kept[0]?.parts ?? [];
  if (top === undefined) throw new Error("it holds no files");
  const isWrapped =
    !CAPSULE_FOLDERS.includes(top) &&
    kept.every(({ parts, entry }) => parts[0] === top && (parts[1] || isFolder(entry)));
  return kept.map(({ parts, entry }) => ({ path: parts.slice(isWrapped ? 1 : 0).join("/"), entry }));
}

/** Fills a new project. If this throws, the caller erases the project. */
export async function importZip(sql: Sql, files: FileAccess, upload: ReadableStream<Uint8Array>): Promise<void> {
  const stored = new StoredUpload(sql);
  await stored.fill(upload);
  try {
    // zip.js stops an entry that outgrows the size that it declares.
    const zip = new ZipReader(stored, { checkCrc32: true, filenameValidation: "tolerant" });
    for (const { path, entry } of await listEntries(zip)) {
      const bytes = entry.directory || isFolder(entry) ? undefined : await entry.getData(new Uint8ArrayWriter());
      await files.change((draft) => {
        if (!bytes) draft.makeDirectory(path);
        else if (entry.symlink) draft.link(path, new TextDecoder().decode(bytes));
        else draft.write(path, bytes, entry.executable ? 0o755 : 0o644);
      });
    }
  } catch (error) {
    if (isApiError(error)) throw error;
    throw new ApiError("bad_request", `This cannot be imported as a zip: ${messageOf(error)}`);
  }
  await sql.exec("DROP TABLE zip_upload");
}
