import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "../protocol/doctor.ts";

const TRIAL_BYTES = 1_000_000;

/** The disk's own limit, a user's quota, and a limit on a file's size. */
const NO_ROOM: unknown[] = ["ENOSPC", "EDQUOT", "EFBIG"];

/** Set when a folder has no room left. workerd tells the Worker only of an "internal error", so this looks from outside. */
export function fullDisk(dir: string): Finding | undefined {
  const file = join(dir, `room-${process.pid}.tmp`);
  try {
    writeFileSync(file, new Uint8Array(TRIAL_BYTES));
  } catch (error) {
    if (error instanceof Error && "code" in error && NO_ROOM.includes(error.code)) {
      const detail = `The disk that holds ${dir} is full, so nothing can be saved`;
      return { name: "disk", ok: false, detail, fix: "Free some space on it" };
    }
  } finally {
    rmSync(file, { force: true });
  }
  return undefined;
}
