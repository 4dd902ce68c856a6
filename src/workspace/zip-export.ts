import { configure, Uint8ArrayReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { sortedNodes } from "./tree.ts";
import type { Workspace } from "./workspace.ts";

configure({ useWebWorkers: false });

/** A zip that holds only one of these is a project's content, and not a folder around it. */
export const CAPSULE_FOLDERS = ["client", "server", "shared"];

const FILE_TYPES = { file: 0o100000, link: 0o120000, directory: 0o040000 };

/** The files as they are now, in one folder, without `.git`. Links and executable bits are kept. */
export async function exportZip(workspace: Workspace, name: string): Promise<ReadableStream<Uint8Array>> {
  const folder = CAPSULE_FOLDERS.includes(name) ? `${name}-app` : name;
  const source = await workspace.source();
  const nodes = sortedNodes(workspace.tree);
  const { readable, writable } = new IdentityTransformStream();

  async function write(): Promise<void> {
    const zip = new ZipWriter(writable, { preventClose: true });
    await zip.add(`${folder}/`, undefined, { directory: true });
    for (const [path, node] of nodes) {
      const bytes = node.kind === "file" ? await source.read(path) : node.kind === "link" && Buffer.from(node.target);
      await zip.add(`${folder}/${path}`, bytes ? new Uint8ArrayReader(new Uint8Array(bytes)) : undefined, {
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
