// The build gives linkedom these in place of its parsers, which are most of its size and which few pages use.
import type { PageParser } from "../../protocol/headless.ts";
import { host } from "../guest/host.ts";
import { lazyModules } from "../guest/lazy-modules.ts";

interface Parsers {
  css: { parse(text: string): object };
  html: { Parser: new (...setup: unknown[]) => object };
}

const parser = lazyModules<Pick<Parsers, PageParser>>((name) => host.askHost("parser", name));

export const parse = (text: string) => parser("css").parse(text);

/** It is called with `new`. */
export function Parser(...setup: unknown[]): object {
  return new (parser("html").Parser)(...setup);
}
