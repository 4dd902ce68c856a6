import { Pace } from "../../../lib/pace.ts";
import { type GitObject, HASH_BYTES, hexAt } from "./object.ts";

export interface Wanted {
  wants: string[];
  /** What the other side has, with all that it leads to. Those that are not here count for nothing. */
  haves: string[];
  /** Commits whose parents are left out of `wants`, and of `haves`. */
  stopAt?: Set<string>;
  havesStopAt?: Set<string>;
}

interface Objects {
  read(hash: string): Promise<GitObject>;
  exists(hash: string): Promise<boolean>;
}

const ENTRY_MS = 0.003;

/** A commit's tree and parents, or what a tag names. */
function linksOf({ content }: GitObject): { tree: string | undefined; others: string[] } {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const links: ReturnType<typeof linksOf> = { tree: undefined, others: [] };
  for (let at = 0; ; ) {
    const name = /^(?:tree|parent|object) /.exec(bytes.toString("latin1", at, at + 7))?.[0];
    if (!name) return links;
    at += name.length + 2 * HASH_BYTES + 1;
    const hash = bytes.toString("latin1", at - 2 * HASH_BYTES - 1, at - 1);
    if (name === "tree ") links.tree = hash;
    else links.others.push(hash);
  }
}

/** What `wants` lead to and `haves` do not, each with a name that versions of one file share. It reads no file of a tree. */
export async function reachable(objects: Objects, { wants, haves, stopAt, havesStopAt = stopAt }: Wanted) {
  const theirs = new Set<string>();
  const found = new Map<string, string>();

  /** `add` gives false for what is known already. */
  async function walkTree(root: string, add: (hash: string, path: string) => boolean): Promise<void> {
    const pending = add(root, "/") ? [{ hash: root, path: "/" }] : [];
    for (let tree = pending.pop(); tree; tree = pending.pop()) {
      const { content } = await objects.read(tree.hash);
      const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
      let entries = 0;
      for (let at = 0, end = bytes.indexOf(0); end >= 0; at = end + 1 + HASH_BYTES, end = bytes.indexOf(0, at)) {
        const label = bytes.toString("latin1", at, end);
        const [hash, path] = [hexAt(bytes, end + 1), `${tree.path}${label.slice(label.indexOf(" ") + 1)}/`];
        // A submodule's commit is in another repository.
        if (!label.startsWith("160000 ") && add(hash, path) && /^0?40000 /.test(label)) pending.push({ hash, path });
        entries++;
      }
      await new Pace().spend(entries * ENTRY_MS);
    }
  }

  for (const pending = [...haves]; pending.length > 0; ) {
    const hash = pending.pop() ?? "";
    if (theirs.has(hash) || !(await objects.exists(hash))) continue;
    theirs.add(hash);
    const object = await objects.read(hash);
    if (object.type !== "blob" && !havesStopAt?.has(hash)) pending.push(...linksOf(object).others);
  }

  const pending = [...wants];
  // The other side deepens its history, so it lacks what is behind its oldest commits.
  for (const hash of stopAt && havesStopAt !== stopAt ? (havesStopAt ?? []) : [])
    if (!stopAt?.has(hash) && (await objects.exists(hash))) pending.push(...linksOf(await objects.read(hash)).others);
  const trees: string[] = [];
  const edges = new Set<string>();
  while (pending.length > 0) {
    const hash = pending.pop() ?? "";
    if (theirs.has(hash)) edges.add(hash);
    if (theirs.has(hash) || found.has(hash)) continue;
    const object = await objects.read(hash);
    if (object.type === "tree") trees.push(hash);
    else found.set(hash, object.type === "blob" ? hash : object.type);
    if (object.type !== "commit" && object.type !== "tag") continue;
    const { tree, others } = linksOf(object);
    if (tree) trees.push(tree);
    if (!stopAt?.has(hash)) pending.push(...others);
  }

  // As in git, only the files of the commits that the new ones build on count as theirs.
  for (const edge of trees.length > 0 ? edges : []) {
    const object = await objects.read(edge);
    const tree = object.type === "commit" && linksOf(object).tree;
    if (tree) await walkTree(tree, (hash) => !theirs.has(hash) && Boolean(theirs.add(hash)));
  }
  for (const tree of trees)
    await walkTree(tree, (hash, path) => !theirs.has(hash) && !found.has(hash) && Boolean(found.set(hash, path)));
  return found;
}
