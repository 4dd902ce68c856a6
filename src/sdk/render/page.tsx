// `lakebed/internal/render`: what the host calls in a guest that renders an app's pages.
import { ErrorBoundary } from "lakebed/client";
import { type ComponentType, options, type VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { mergeHeads, type PageHead, type PassInput } from "../../protocol/pages.ts";
import type { AppPlatform } from "../../protocol/platform.ts";
import { host } from "../guest/host.ts";
import { clearStorage, installDocument, installWindow } from "./surroundings.ts";

let App: ComponentType = () => null;
/** Unset while the modules load. The host then takes note, since a failure may then be this page's alone. */
let href: string | undefined;
/** The names of the globals from before the app first ran. */
let globals: Set<string> | undefined;
const results = new Map<string, unknown>();

const newPass = () => ({
  asked: new Set<string>(),
  heads: [] as { depth: number; head: PageHead }[],
  routes: [] as (string | null)[],
});
let pass = newPass();

function install(base: string): void {
  const never = () => new Promise<never>(() => {});
  const platform: AppPlatform = {
    base,
    loadSession: never,
    signIn: never,
    signOut: never,
    account: never,
    upload: never,
    deleteUpload: never,
    uploadUrl: (key) => `${base}storage/${key}`,
    connect: () => ({ send() {}, close() {} }),
    leave() {},
    report() {},
    reload() {},
    resultOf(key) {
      pass.asked.add(key);
      return results.get(key);
    },
    rendering: {
      noteHead: (depth, head) => pass.heads.push({ depth, head }),
      noteRoute: (pattern) => pass.routes.push(pattern),
    },
  };
  Object.assign(globalThis, { __LAKEBED_PLATFORM__: platform });
  installDocument();
  // With this mark on what is thrown, a `Suspense` renders its fallback, as it first does in a browser.
  Object.defineProperty(Promise.prototype, "$$typeof", { value: Symbol.for("react.recoverable") });
  // `__b` is called before each node is rendered. A portal leads out of the page.
  const before = Reflect.get(options, "__b");
  Reflect.set(options, "__b", (node: VNode) => {
    if ("containerInfo" in node) node.type = () => null;
    before?.(node);
  });
}

/** The packages that an app imports are loaded first, each by itself. */
export async function loadPackage({ base, name }: { base: string; name: string }): Promise<void> {
  if (!("document" in globalThis)) install(base);
  await import(name);
}

/** Starts a page. */
export async function loadApp({ base, entry }: { base: string; entry: string }): Promise<void> {
  if (!("document" in globalThis)) install(base);
  if (!globals) installWindow(() => new URL(href ?? host.askHost<string>("address")));
  clearStorage();
  globals ??= new Set(Object.getOwnPropertyNames(globalThis));
  for (const name of Object.getOwnPropertyNames(globalThis))
    if (!globals.has(name)) Reflect.deleteProperty(globalThis, name);
  results.clear();
  href = undefined;
  App = (await import(entry)).App;
}

export function render(input: PassInput) {
  for (const [key, json] of input.results) results.set(key, JSON.parse(json));
  href = input.href;
  pass = newPass();
  const html = renderToString(
    <ErrorBoundary>
      <App />
    </ErrorBoundary>,
  );
  const { asked, heads, routes } = pass;
  const text = String(document.title);
  if (text) heads.push({ depth: 0, head: { tags: [{ tag: "title", attributes: {}, text }] } });
  return { html, head: mergeHeads(heads), asked: [...asked], routes };
}
