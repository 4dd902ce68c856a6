import { URL_PARTS } from "../../protocol/guest.ts";
import { askHost } from "./channel.ts";
import { Pairs, type PairsInit } from "./pairs.ts";

type Part = (typeof URL_PARTS)[number];

/** How a URL and its `searchParams` keep each other current. */
const onChange = new WeakMap<URLSearchParams, () => void>();
const reparse = Symbol();

export class URLSearchParams extends Pairs {
  constructor(init?: string | PairsInit) {
    super();
    if (typeof init === "string") this[reparse](init);
    else this.fill(init ?? []);
  }

  [reparse](query: string): void {
    this.pairs = query === "" ? [] : askHost("parseQuery", query);
  }

  protected override replace(pairs: [string, string][]): void {
    super.replace(pairs);
    onChange.get(this)?.();
  }

  get size(): number {
    return this.pairs.length;
  }

  sort(): void {
    this.replace(this.pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
  }

  override toString(): string {
    return askHost("formatQuery", this.pairs);
  }
}

export class URL {
  #parts: Record<Part, string>;
  #searchParams: URLSearchParams | undefined;

  constructor(url: unknown, base?: unknown) {
    this.#parts = askHost("url", { url: String(url), base: base === undefined ? base : String(base) });
  }

  static {
    for (const part of URL_PARTS) {
      Object.defineProperty(URL.prototype, part, {
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: unknown) {
          this.#parts = askHost("url", { url: this.#parts.href, set: [part, String(value)] });
          this.#searchParams?.[reparse](this.#parts.search);
        },
      });
    }
  }

  static parse(url: unknown, base?: unknown): URL | null {
    try {
      return new URL(url, base);
    } catch {
      return null;
    }
  }

  static canParse(url: unknown, base?: unknown): boolean {
    return URL.parse(url, base) !== null;
  }

  get searchParams(): URLSearchParams {
    this.#searchParams ??= new URLSearchParams(this.#parts.search);
    onChange.set(this.#searchParams, () => Reflect.set(this, "search", this.#searchParams));
    return this.#searchParams;
  }

  toString(): string {
    return this.#parts.href;
  }

  toJSON(): string {
    return this.#parts.href;
  }
}
