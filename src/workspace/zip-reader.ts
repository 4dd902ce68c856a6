import { configure, Reader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Pace } from "../lib/pace.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes } from "../protocol/limits.ts";
import type { Ranged } from "../storage/ranges.ts";

// One piece is inflated in one step, and can grow a thousand times.
configure({ useWebWorkers: false, chunkSize: 16 * 1024 });

/** zip.js reads a zip's list of files at once. */
const MAX_READ_BYTES = 20_000_000;
const PIECE_MS = 0.2;
const DEFLATED_PER_MS = 20_000;

/** What zip.js reads from: a zip, or a file that goes into one. */
export class RangedReader extends Reader<Ranged> {
  readonly #source: Ranged;

  constructor(source: Ranged) {
    super(source);
    this.#source = source;
    this.size = source.size;
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    const wanted = Math.min(length, this.size - start);
    if (wanted > MAX_READ_BYTES)
      throw new ApiError("limit_reached", `A zip's list of files holds at most ${formatMegabytes(MAX_READ_BYTES)}`);
    await new Pace().spend(PIECE_MS + wanted / DEFLATED_PER_MS);
    return new Uint8Array(await this.#source.read(start, length));
  }
}
