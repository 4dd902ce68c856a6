/** A path as the server will store it. A browser would resolve `..` in a URL before the server could refuse it. */
export function checkedPath(typed: string): string {
  const path = typed.replace(/^\/+/, "").normalize();
  if (path.split("/").some((part) => /^\.{0,2}$/.test(part))) throw new Error("Give a path such as client/page.tsx");
  return path;
}

/** Whether `path` is `place`, or in that folder. */
export const isWithin = (path: string, place: string): boolean => `${path}/`.startsWith(`${place}/`);
