/**
 * A `URL` class for an app that is served under a path, such as `https://builder.example/a/shop`. In a URL under that
 * root, the root counts as the origin: `origin` and `host` end in it, `pathname` starts after it, and a relative URL
 * never climbs out of it. So code that is written for the root of a host makes addresses that open the app.
 */
export function rootedUrlClass(Plain: typeof URL, root: () => string | undefined): typeof URL {
  const read = (url: URL, part: "host" | "origin" | "pathname"): string => Reflect.get(Plain.prototype, part, url);
  const setPath = (url: URL, path: string) => Reflect.set(Plain.prototype, "pathname", path, url);

  /** The root's path when the URL is under it, in any scheme. Otherwise it is empty. */
  function prefixOf(url: URL): string {
    const [, host, prefix = ""] = /^\w+:\/\/([^/]+)(.*?)\/?$/.exec(root() ?? "") ?? [];
    return read(url, "host") === host && `${read(url, "pathname")}/`.startsWith(`${prefix}/`) ? prefix : "";
  }

  /** Takes the root's path out of a URL, and gives it. */
  function unroot(url: URL): string {
    const prefix = prefixOf(url);
    if (prefix) setPath(url, read(url, "pathname").slice(prefix.length) || "/");
    return prefix;
  }

  function resolve(given: string, base: string): string {
    const from = new Plain(base);
    const prefix = unroot(from);
    const url = new Plain(given, from.href);
    const isRelative = !/^\s*(?:[a-z][a-z\d+.-]*:|[/\\]{2})/i.test(given);
    if (prefix && isRelative) setPath(url, prefix + url.pathname);
    return url.href;
  }

  return class URL extends Plain {
    constructor(url: string | globalThis.URL, base?: string | globalThis.URL) {
      super(base === undefined ? url : resolve(String(url), String(base)));
      const prefix = prefixOf(this);
      if (prefix && prefix === read(this, "pathname")) setPath(this, `${prefix}/`);
    }

    static override parse(url: string | globalThis.URL, base?: string | globalThis.URL): URL | null {
      return Plain.canParse(url, base) ? new URL(url, base) : null;
    }

    override get origin(): string {
      return read(this, "origin") + prefixOf(this);
    }

    override get host(): string {
      return read(this, "host") + prefixOf(this);
    }

    override set host(value: string) {
      const [, host, prefix = ""] = /^([^/]*)(.*)$/.exec(value) ?? [];
      unroot(this);
      Reflect.set(Plain.prototype, "host", host, this);
      if (root()?.replace(/\/$/, "").endsWith(`//${value}`)) setPath(this, prefix + read(this, "pathname"));
    }

    override get pathname(): string {
      return read(this, "pathname").slice(prefixOf(this).length) || (prefixOf(this) && "/");
    }

    override set pathname(value: string) {
      const prefix = prefixOf(this);
      setPath(this, value);
      if (prefix) setPath(this, prefix + read(this, "pathname"));
    }
  };
}
