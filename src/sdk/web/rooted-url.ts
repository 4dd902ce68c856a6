/** Stands for the app's host while a URL is resolved, to tell a relative one from one that names that host. */
const STAND_IN = "root.invalid";

type Part = "host" | "hostname" | "origin" | "pathname" | "port";

/**
 * A `URL` class for an app that is served under a path, such as `https://builder.example/a/shop`. In a URL under that
 * root, the root counts as the origin: `origin` and `host` end in it, `pathname` starts after it, and a relative URL
 * never climbs out of it. So code that is written for the root of a host makes addresses that open the app.
 */
export function rootedUrlClass(Plain: typeof URL, root: () => string | undefined): typeof URL {
  const read = (url: URL, part: Part): string => Reflect.get(Plain.prototype, part, url);
  const write = (url: URL, part: Part, value: string) => Reflect.set(Plain.prototype, part, value, url);

  let parsed: { root?: string; host: string; path: string } = { host: "", path: "" };

  /** `path` has no last slash, so it is empty at the root of a host. */
  function place(): { host: string; path: string } {
    if (parsed.root !== root()) {
      const [, host = "", path = ""] = /^\w+:\/\/([^/]+)(.*?)\/?$/.exec(root() ?? "") ?? [];
      parsed = { root: root(), host, path };
    }
    return parsed;
  }

  /** The root's path when the URL is under it, in any scheme. Otherwise it is empty. */
  function prefixOf(url: URL): string {
    const { host, path } = place();
    return path && read(url, "host") === host && `${read(url, "pathname")}/`.startsWith(`${path}/`) ? path : "";
  }

  /** Takes the root's path out of a URL, and gives it. */
  function unroot(url: URL): string {
    const prefix = prefixOf(url);
    if (prefix) write(url, "pathname", read(url, "pathname").slice(prefix.length) || "/");
    return prefix;
  }

  const reroot = (url: URL) => write(url, "pathname", place().path + read(url, "pathname"));

  /** The plain class's arguments for the same URL. */
  function resolve(given: string, base: string): [url: string, base?: string] {
    const { path } = place();
    const from = path && base.includes(path) ? new Plain(base) : undefined;
    if (!from || !unroot(from)) return [given, base];
    const { hostname } = from;
    from.hostname = STAND_IN;
    const url = new Plain(given, from.href);
    if (url.hostname !== STAND_IN || given.includes(`//${STAND_IN}`)) return [url.href];
    url.hostname = hostname;
    reroot(url);
    return [url.href];
  }

  /** The root's path belongs to its host: a URL loses it on leaving that, and gains it on being given the app's. */
  function move(url: URL, part: "host" | "hostname" | "port", value: string): void {
    const { host, path } = place();
    const isForApp = unroot(url) || (path && part === "host" && String(value) === host + path);
    write(url, part, value);
    if (isForApp && read(url, "host") === host) reroot(url);
  }

  return class URL extends Plain {
    constructor(url: string | globalThis.URL, base?: string | globalThis.URL) {
      super(...(base === undefined ? ([url] as [string]) : resolve(String(url), String(base))));
      const prefix = prefixOf(this);
      if (prefix && prefix === read(this, "pathname")) write(this, "pathname", `${prefix}/`);
    }

    static override parse(url: string | globalThis.URL, base?: string | globalThis.URL): URL | null {
      try {
        return new URL(url, base);
      } catch {
        return null;
      }
    }

    override get origin(): string {
      const origin = read(this, "origin");
      return origin !== "null" && prefixOf(this) ? `${this.protocol}//${this.host}` : origin;
    }

    override get host(): string {
      return read(this, "host") + prefixOf(this);
    }

    override set host(value: string) {
      move(this, "host", value);
    }

    override get hostname(): string {
      return read(this, "hostname");
    }

    override set hostname(value: string) {
      move(this, "hostname", value);
    }

    override get port(): string {
      return read(this, "port");
    }

    override set port(value: string) {
      move(this, "port", value);
    }

    override get pathname(): string {
      const prefix = prefixOf(this);
      return read(this, "pathname").slice(prefix.length) || (prefix && "/");
    }

    override set pathname(value: string) {
      const prefix = prefixOf(this);
      write(this, "pathname", value);
      if (prefix) reroot(this);
    }
  };
}
