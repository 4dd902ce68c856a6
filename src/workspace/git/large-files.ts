import { createHash } from "node:crypto";
import type { IFileSystem } from "just-bash/browser";
import { LRUCache } from "lru-cache";
import { clock } from "../../lib/clock.ts";
import { Pace } from "../../lib/pace.ts";
import { msToStore } from "../../storage/blobs.ts";
import { BlobRanges, piecesOf, type Ranged, rangedOf } from "../../storage/ranges.ts";
import { Spool } from "../../storage/spool.ts";
import { checkFileSize } from "../draft.ts";
import type { StagedFiles } from "../staging.ts";
import { followLinks, MOUNT_POINT } from "../tree.ts";
import { hashOf, headerOf } from "./objects/object.ts";
import type { Write } from "./objects/zlib.ts";

/** git's hash of a content, by the workspace's. With it, a status reads only the files that are new to it. */
const blobHashes = new LRUCache<string, string>({ max: 10_000 });

/** Is shown each piece of work that a limit may refuse. */
export type Noted = <T>(work: Promise<T>) => Promise<T>;

/** Files that are read and written in pieces. Outside the project they are in memory anyway, and are handled whole. */
export class LargeFiles {
  readonly #fs: IFileSystem;
  readonly #files: StagedFiles;
  readonly #noted: Noted;
  readonly #ranges: BlobRanges;

  constructor(fs: IFileSystem, files: StagedFiles, noted: Noted = (work) => work) {
    this.#fs = fs;
    this.#files = files;
    this.#noted = noted;
    this.#ranges = new BlobRanges(files.sql);
  }

  #inProject(path: string): string | undefined {
    if (!path.startsWith(`${MOUNT_POINT}/`)) return undefined;
    return followLinks(this.#files.tree, path.slice(MOUNT_POINT.length), { exact: true });
  }

  #stored(path: string) {
    const node = this.#files.tree.get(this.#inProject(path) ?? "");
    return node?.kind === "file" ? node : undefined;
  }

  async open(path: string): Promise<Ranged> {
    const file = this.#stored(path);
    return file ? this.#ranges.open(file.hash, file.size) : rangedOf(await this.#fs.readFileBuffer(path));
  }

  /** The hash that git gives a file's content. */
  async blobHashOf(path: string): Promise<string> {
    const file = this.#stored(path);
    if (!file) return hashOf({ type: "blob", content: await this.#fs.readFileBuffer(path) });
    const known = blobHashes.get(file.hash);
    if (known) return known;
    const hash = createHash("sha1").update(headerOf("blob", file.size));
    for await (const piece of piecesOf(this.#ranges.open(file.hash, file.size))) hash.update(piece);
    await new Pace().spend(msToStore(file.size));
    const blobHash = hash.digest("hex");
    blobHashes.set(file.hash, blobHash);
    return blobHash;
  }

  /** Gives `use` what `produce` wrote. It is deleted afterwards, unless `use` keeps it as a file. */
  spooling<T>(
    produce: (write: Write) => Promise<unknown>,
    use: (bytes: Ranged, keep: (path: string) => Promise<void>) => Promise<T>,
  ): Promise<T> {
    const work = Spool.during(this.#files.sql, async (spool) => {
      await produce((bytes) => spool.write(bytes));
      const bytes = await spool.finish();
      return use(bytes, async (path) => {
        const at = this.#inProject(path);
        if (at === undefined) return this.#fs.writeFile(path, await bytes.read(0, bytes.size));
        checkFileSize(at, bytes.size);
        await this.#files.change(async (draft, transaction) => {
          const hash = await spool.keep(transaction);
          draft.stored.add(hash);
          draft.put(at, { kind: "file", hash, size: bytes.size, mode: 0o644, modifiedAt: clock.now() });
        });
      });
    });
    return this.#noted(work);
  }
}
