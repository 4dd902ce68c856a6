/** Stands for the app while a path is resolved, so that no `..` and no `//` can leave it. */
const STAND_IN = "https://app.invalid/";

/** The absolute URL of one of an app's routes. `root` ends in a slash. */
export function appUrlAt(root: string, path: unknown = "/"): string {
  if (typeof path !== "string" || /^[a-z][\w+.-]*:\/\//i.test(path))
    throw new TypeError(`appUrl takes a path in the app, such as "/join/1", not ${String(path).slice(0, 100)}`);
  return root + new URL(STAND_IN + path.replace(/^[/\\]+/, "")).href.slice(STAND_IN.length);
}
