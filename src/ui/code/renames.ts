// A rename leaves no record, whoever makes it. It shows as a file that is gone while its content is somewhere new.
import * as z from "zod/mini";

interface Listed {
  path: string;
  hash: string;
}

/** What a file held when it was last seen, and the other files that held the same. */
export const Trace = z.object({ hash: z.string(), twins: z.array(z.string()) });
export type Trace = z.infer<typeof Trace>;

export const traceOf = (file: Listed, files: Listed[]): Trace => ({
  hash: file.hash,
  twins: files.flatMap(({ path, hash }) => (hash === file.hash && path !== file.path ? path : [])),
});

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Where the file that was at `from` is now, unless that is in doubt. */
export function renamedTo(from: string, { hash, twins }: Trace, files: Listed[]): string | undefined {
  const paths = new Set(files.map(({ path }) => path));
  if (paths.has(from)) return undefined;
  const found = files.filter((file) => file.hash === hash && !twins.includes(file.path));
  // A twin that has gone too may be the one that was renamed.
  const isOnlyOneGone = twins.every((twin) => paths.has(twin));
  const likely =
    found.length === 1 && isOnlyOneGone ? found : found.filter(({ path }) => nameOf(path) === nameOf(from));
  return likely.length === 1 ? likely[0]?.path : undefined;
}
