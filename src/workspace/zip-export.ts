import { ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Pace } from "../lib/pace.ts";
import { BlobRanges, rangedOf } from "../storage/ranges.ts";
import { sortedNodes } from "./tree.ts";
import type { Workspace } from "./workspace.ts";
import { RangedReader } from "./zip-reader.ts";

const ENTRY_MS = 0.5;

/** A zip that holds only one of these is a project's content, and not a folder around it. */
export const CAPSULE_FOLDERS = ["client", "server", "shared"];

const FILE_TYPES = { file: 0o100000, link: 0o120000, directory: 0o040000 };

/** The files as they are now, in one folder, without `.git`. Links and executable bits are kept. */
export async function exportZip(workspace: Workspace, name: string): Promise<ReadableStream<Uint8Array>> {
  const folder = CAPSULE_FOLDERS.includes(name) ? `${name}-app` : name;
  const source = await workspace.source();
  const nodes = sortedNodes(workspace.tree);
  const ranges = new BlobRanges(workspace.sql);
  const { readable, writable } = new IdentityTransformStream();

  async function write(): Promise<void> {
    const zip = new ZipWriter(writable, { preventClose: true });
    await zip.add(`${folder}/`, undefined, { directory: true });
    for (const [path, node] of nodes) {
      // Asking the snapshot keeps it alive, and with it the contents that are replaced meanwhile.
      const file = node.kind === "file" && source.files.get(path);
      const bytes = file
        ? ranges.open(file.hash, file.size)
        : node.kind === "link" && rangedOf(Buffer.from(node.target));
      await new Pace().spend(ENTRY_MS);
      await zip.add(`${folder}/${path}`, bytes ? new RangedReader(bytes) : undefined, {
        directory: !bytes,
        unixMode: FILE_TYPES[node.kind] | (node.mode & 0o777),
        lastModDate: new Date(node.modifiedAt),
      });
    }
    await zip.close();
    await writable.close();
  }
  // A download that is cancelled ends here too.
  write().catch((error) => writable.abort(error).catch(() => {}));
  return readable;
}
