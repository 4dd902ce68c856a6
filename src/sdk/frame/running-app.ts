import type { ClientBundle, ClientPatch } from "../../protocol/frame.ts";
import type { Addresses } from "./addresses.ts";
import { chunkUrlsOf } from "./chunks.ts";
import { watchLeftovers } from "./leftovers.ts";
import { installPicking } from "./picking.ts";

const [MOUNT, PREACT] = ["lakebed/internal/mount", "preact"];

const addToHead = <Tag extends "style" | "script" | "link">(tag: Tag, textContent: string, fields = {}) =>
  document.head.appendChild(Object.assign(document.createElement(tag), fields, { textContent }));

/** One build in this frame. In Preview it can become the next build, without a new page. */
export class RunningApp {
  readonly #root: HTMLElement;
  readonly #base: string;
  readonly #entry: string;
  readonly #style: HTMLStyleElement;
  readonly #code: Map<string, string>;
  /** A browser runs a module once, so one that must run again is given a new name. */
  readonly #aliases = new Map<string, string>();
  readonly #chunkUrls: Promise<Record<string, string>>;
  /** Of the chunks without which it cannot start. */
  readonly #preloads: string[];
  #swaps = 0;
  #hasLeftovers = () => true;

  constructor(bundle: ClientBundle, root: HTMLElement, addresses: Addresses) {
    const { title, css, modules, facades, entry, chunks = [] } = bundle;
    this.#chunkUrls = chunkUrlsOf(bundle, addresses);
    this.#preloads = chunks.flatMap(({ name, isLazy }) => (isLazy ? [] : name));
    document.title = title;
    this.#base = addresses.base;
    this.#root = root;
    this.#entry = entry;
    this.#style = addToHead("style", this.#rebased(css));
    this.#code = new Map(Object.entries({ ...modules, ...facades }));
  }

  async start({ isPreview, mayPick }: { isPreview: boolean; mayPick: boolean }): Promise<void> {
    const chunkUrls = await this.#chunkUrls;
    this.#define([...this.#code.keys()], chunkUrls);
    for (const name of this.#preloads) addToHead("link", "", { rel: "modulepreload", href: chunkUrls[name] });
    const [{ mountApp }, { options }] = await Promise.all([import(MOUNT), import(PREACT)]);
    if (mayPick) installPicking(options);
    const ownCode = () =>
      [...this.#code].flatMap(([name, code]) => (/^capsule\/.+\./.test(name) ? code : [])).join("\n");
    if (isPreview) this.#hasLeftovers = watchLeftovers(Object.keys(chunkUrls).length > 0 ? ownCode : undefined);
    await mountApp(this.#entry, this.#root);
  }

  /** Runs the patch's modules again, and mounts the app anew. Throws when that is not enough. */
  async swap({ modules, rerun, css }: ClientPatch): Promise<void> {
    this.#swaps++;
    for (const [name, code] of Object.entries(modules)) this.#code.set(name, code);
    for (const name of rerun) this.#aliases.set(name, `${name}?${this.#swaps}`);
    this.#define(rerun);
    const { App } = await import(this.#aliases.get(this.#entry) ?? this.#entry);
    const { showApp, unmountApp } = await import(MOUNT);
    unmountApp(this.#root);
    if (this.#hasLeftovers()) throw new Error("The last build would still be running");
    if (css !== undefined) this.#style.textContent = this.#rebased(css);
    showApp(App, this.#root);
  }

  /** A sheet names assets from the root of a host, and a framed app is under a path. */
  #rebased(css: string): string {
    return css.replaceAll('url("/__lakebed/', () => `url("${this.#base}__lakebed/`);
  }

  #define(names: string[], chunkUrls = {}): void {
    const imports = names.map((name) => {
      let code = this.#code.get(name)?.toWellFormed() ?? "";
      for (const [module, alias] of this.#aliases)
        code = code.replaceAll(JSON.stringify(module), () => JSON.stringify(alias));
      const text = `${code}\n// ${this.#swaps}\n//# sourceURL=${encodeURI(name)}`;
      return [this.#aliases.get(name) ?? name, `data:text/javascript;charset=utf-8,${encodeURIComponent(text)}`];
    });
    addToHead("script", JSON.stringify({ imports: { ...chunkUrls, ...Object.fromEntries(imports) } }), {
      type: "importmap",
    });
  }
}
