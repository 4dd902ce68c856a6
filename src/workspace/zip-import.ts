import { type Entry, type FileEntry, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { tooLarge } from "../http/streams.ts";
import { withMemory } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import { clip } from "../lib/words.ts";
import { ApiError, isApiError, messageOf } from "../protocol/errors.ts";
import { MAX_ZIP_BYTES } from "../protocol/limits.ts";
import { Spool } from "../storage/spool.ts";
import type { FileAccess } from "./access.ts";
import { checkFileSize, checkUsage, NO_USAGE } from "./draft.ts";
import { Filling } from "./filling.ts";
import { roomFor } from "./room.ts";
import { CAPSULE_FOLDERS } from "./zip-export.ts";
import { RangedReader } from "./zip-reader.ts";

const LISTED_MS = 0.05;
const INFLATED_PER_MS = 50_000;
/** It counts the entries that are left out too. */
const MAX_ENTRIES = 100_000;

/** What an operating system or a package manager put there, and git's own folder. */
const LEFT_OUT = /(?:^|\/)(?:__MACOSX|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|node_modules|\.git)(?:\/|$)/;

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
    await new Pace().spend(LISTED_MS);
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

/** zip.js stops an entry that outgrows the size that it declares. */
async function contentOf(entry: FileEntry): Promise<Uint8Array> {
  const bytes = new Uint8Array(entry.uncompressedSize);
  let size = 0;
  function write(piece: Uint8Array): Promise<void> {
    bytes.set(piece, size);
    size += piece.length;
    return new Pace().spend(piece.length / INFLATED_PER_MS);
  }
  await entry.getData(new WritableStream({ write }));
  return bytes.subarray(0, size);
}

async function unzip(zip: ZipReader<unknown>, files: FileAccess): Promise<void> {
  const entries = await listEntries(zip);
  const largest = entries.reduce((most, { entry }) => Math.max(most, entry.uncompressedSize), 0);
  await withMemory(roomFor(2 * entries.length, largest), async () => {
    const filling = new Filling(files);
    for (const { path, entry } of entries) {
      const bytes = entry.directory || isFolder(entry) ? undefined : await contentOf(entry);
      await filling.add(bytes?.length ?? 0, (draft) => {
        if (!bytes) draft.makeDirectory(path);
        else if (entry.symlink) draft.link(path, new TextDecoder().decode(bytes));
        else draft.write(path, bytes, entry.executable ? 0o755 : 0o644);
      });
    }
    await filling.flush();
  });
}

/** Fills a new project. If this throws, the caller erases the project. */
export function importZip(files: FileAccess, upload: ReadableStream<Uint8Array>): Promise<void> {
  // A zip's list of files is at its end, so all of it is stored first.
  return Spool.during(files.sql, async (spool) => {
    for await (const chunk of upload) {
      if (spool.size + chunk.length > MAX_ZIP_BYTES) throw tooLarge("A zip", MAX_ZIP_BYTES);
      await spool.write(chunk);
    }
    const stored = new RangedReader(await spool.finish());
    await unzip(new ZipReader(stored, { checkCrc32: true, filenameValidation: "tolerant" }), files).catch((error) => {
      if (isApiError(error)) throw error;
      throw new ApiError("bad_request", `This cannot be imported as a zip: ${messageOf(error)}`);
    });
  });
}
