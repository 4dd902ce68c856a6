import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { messageOf } from "../protocol/errors.ts";
import { addressFile, readKey } from "./machine.ts";

const SQLITE_BUSY = 5;

/** Long enough for one of two builders that start together to win. */
const WAIT_MS = 1000;

function inUse(dataDir: string): Error {
  const address = readKey(addressFile(dataDir));
  return new Error(
    `Another builder is already using the data folder ${dataDir}${address ? `, at ${address}` : ""}.\n` +
      "Two would corrupt it. Stop that one, or give this one a folder of its own with --data.",
  );
}

/**
 * Keeps other builders out of a data folder until this process ends, however it ends. The operating system holds the
 * lock, which Node offers only through SQLite. The file stays empty, and means nothing by being there.
 */
export function lockDataDir(dataDir: string): void {
  try {
    const lock = new DatabaseSync(join(dataDir, "lock"), { timeout: WAIT_MS });
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    // This reference also keeps the garbage collector from closing it.
    process.once("exit", () => lock.close());
  } catch (error) {
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) throw inUse(dataDir);
    throw new Error(
      `The builder cannot write to its data folder ${dataDir}. Check its permissions, and that the disk is not full (${messageOf(error)}).`,
    );
  }
}
