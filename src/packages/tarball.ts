import { createHash } from "node:crypto";
import { posix } from "node:path";
import { deflateRawSync } from "node:zlib";
import { createTarDecoder } from "modern-tar";
import { checkLength, tooLarge } from "../http/streams.ts";
import { Pace } from "../lib/pace.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { BLOCK_BYTES, type PackageId, type PackageListing } from "../protocol/packages.ts";
import { MAX_PACKAGE_FILES, MAX_TARBALL_BYTES, MAX_UNPACKED_BYTES } from "./limits.ts";
import { registryFailure } from "./registry.ts";

/** No app can import these, and they are often most of a package. */
const UNUSED = /\.(?:map|md|markdown|flow|tsbuildinfo|scss|less)$|(?<!\.d)\.[cm]?tsx?$/i;
const LICENCE = /(?:^|\/)licen[cs]e/i;

/** Files of a kind lie together, so that reading one kind fetches few blocks. The rest are a kind too. */
const KINDS = [/(?:^|\/)package\.json$/, /\.d\.[cm]?ts$/, /\.mjs$/, /\.cjs$/, /\.js$/, /\.css$/];

/** The listing is held in memory, and a tarball's names can have any length. */
const MAX_PATH_CHARACTERS = 400;

/** Counted high, since several tarballs unpack at once and a neighbour waits for a slice of each. */
const MS_PER_BYTE = 6e-5;
const MS_PER_SKIPPED_BYTE = MS_PER_BYTE / 4;
const MS_PER_FILE = 1;

export type PutBlock = (kind: number, num: number, deflated: Uint8Array) => Promise<void>;

/** The files of one kind, end to end. */
class Run {
  length = 0;
  readonly #block = new Uint8Array(BLOCK_BYTES);
  readonly #kind: number;
  readonly #put: PutBlock;

  constructor(kind: number, put: PutBlock) {
    this.#kind = kind;
    this.#put = put;
  }

  async append(bytes: Uint8Array): Promise<void> {
    for (let rest = bytes; rest.length > 0; ) {
      const at = this.length % BLOCK_BYTES;
      const part = rest.subarray(0, BLOCK_BYTES - at);
      this.#block.set(part, at);
      this.length += part.length;
      rest = rest.subarray(part.length);
      if (this.length % BLOCK_BYTES === 0) await this.#store(BLOCK_BYTES);
    }
  }

  async end(): Promise<void> {
    if (this.length % BLOCK_BYTES > 0) await this.#store(this.length % BLOCK_BYTES);
  }

  #store(size: number): Promise<void> {
    const deflated = deflateRawSync(this.#block.subarray(0, size), { level: 1 });
    return this.#put(this.#kind, Math.ceil(this.length / BLOCK_BYTES) - 1, new Uint8Array(deflated));
  }
}

/** The strongest digest in an `integrity`. */
export function digestIn({ name, version, integrity }: PackageId): string {
  const digests = integrity.match(/\bsha(?:1|256|384|512)-[\w+/]+=*/g) ?? [];
  const strongest = digests.sort((a, b) => b.length - a.length)[0];
  if (!strongest) throw new ApiError("refused", `${name}@${version} has no digest to check it against`);
  return strongest;
}

/** Streams a tarball into blocks. They count for nothing unless it returns, which it does once the digest has matched. */
export async function unpack(id: PackageId, response: Response, put: PutBlock): Promise<PackageListing> {
  const label = `${id.name}@${id.version}`;
  const [download, unpacked] = [`${label} is too large: a package's download`, `${label} is too large: a package`];
  checkLength(response, MAX_TARBALL_BYTES, download);
  const [algorithm = "", expected] = digestIn(id).split("-");
  const hash = createHash(algorithm);
  const badDigest = () =>
    new ApiError("refused", `The download of ${label} does not match its digest, so it was not used`);
  let [packedBytes, unpackedBytes] = [0, 0];
  let failure: ApiError | undefined;
  const checked = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, controller) {
      hash.update(bytes);
      packedBytes += bytes.length;
      if (packedBytes > MAX_TARBALL_BYTES) failure = tooLarge(download, MAX_TARBALL_BYTES);
      if (failure) throw failure;
      controller.enqueue(bytes);
    },
  });

  const listing: PackageListing = [];
  const runs = new Map<number, Run>();
  const pace = new Pace();
  let cut: string | undefined;
  try {
    const tar = (response.body ?? new Blob().stream())
      .pipeThrough(checked)
      .pipeThrough(new DecompressionStream("gzip"));
    for await (const { header, body } of tar.pipeThrough(createTarDecoder())) {
      unpackedBytes += Math.max(header.size, 512);
      if (unpackedBytes > MAX_UNPACKED_BYTES) throw tooLarge(unpacked, MAX_UNPACKED_BYTES);
      await pace.spend(MS_PER_FILE);
      const path = posix.normalize(header.name.replace(/^(?:\.\/)?[^/]*\//, ""));
      const isOdd = header.type !== "file" || /^(?:\.\.)?\//.test(path) || path.length > MAX_PATH_CHARACTERS;
      if (isOdd || (UNUSED.test(path) && !LICENCE.test(path))) {
        for await (const bytes of body) await pace.spend(bytes.length * MS_PER_SKIPPED_BYTE);
        continue;
      }
      if (listing.length === MAX_PACKAGE_FILES)
        throw new ApiError("too_large", `${unpacked} holds at most ${MAX_PACKAGE_FILES} files`);
      const kind = KINDS.findIndex((pattern) => pattern.test(path));
      const run = runs.get(kind) ?? new Run(kind, put);
      runs.set(kind, run);
      const start = run.length;
      listing.push([path, kind, start, header.size]);
      for await (const bytes of body) {
        await run.append(bytes);
        await pace.spend(bytes.length * MS_PER_BYTE);
      }
      if (run.length - start !== header.size) cut = path;
    }
  } catch (error) {
    if (failure || isApiError(error)) throw failure ?? error;
    const isWhole = packedBytes === Number(response.headers.get("content-length"));
    throw isWhole ? badDigest() : registryFailure(label, "broke off, or sent a damaged download,");
  }
  if (hash.digest("base64") !== expected) throw badDigest();
  if (cut !== undefined) throw new ApiError("refused", `${label} was published with its file ${cut} cut short`);
  for (const run of runs.values()) await run.end();
  return listing;
}
