import { parse } from "es-module-lexer/js";
import { LRUCache } from "lru-cache";
import { CLIENT_MODULES } from "../generated/browser.ts";
import { sha256Hex } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import type { CompiledModule, ModuleGraph } from "../protocol/capsule.ts";
import { loaderOf } from "../runtime/modules.ts";
import { GuestError } from "../sandbox/errors.ts";
import { withGuest } from "../sandbox/pool.ts";

/** The name of the error that stops a graph which has linked. */
const LINKED = "Linked";

/** The outlines of the modules that are known to parse, by their code's hash. */
const outlines = new LRUCache<string, string>({ max: 5000 });
const linkedOutlines = new LRUCache<string, true>({ max: 100 });

/** All of a module that linking looks at: its import statements, and the names that it exports. */
function outlineOf({ code }: CompiledModule): string {
  const [imports, exports] = parse(code);
  const statements = imports.map(({ importStart, importEnd }) => code.slice(importStart, importEnd));
  return sha256Hex(JSON.stringify([statements, exports.map((item) => ("name" in item ? item.name : "*"))]));
}

/**
 * For each chunk, a module that exports whatever is asked of it. A chunk is too large to parse for each build, and the
 * compiler has checked its exports.
 */
function standInsFor({ modules, chunks = [] }: ModuleGraph): Record<string, string> {
  if (chunks.length === 0) return {};
  const own = new Set<string>();
  const statements = modules.flatMap(({ code }) => {
    const [imports, exports] = parse(code);
    for (const item of exports) if ("name" in item) own.add(item.name);
    return imports.map(({ importStart, importEnd }) => code.slice(importStart, importEnd));
  });
  const namesIn = (some: string[]) =>
    some.flatMap((text) => text.match(/[\p{ID_Continue}$]+|(?<=")[^"\\]*(?=" as )/gu) ?? []);
  const standIns = chunks.map(({ name }) => {
    const asking = statements.filter((text) => text.includes(JSON.stringify(name)));
    const isPassedOn = asking.some((text) => /^export\s*\*\s*from/.test(text));
    const passedOn = isPassedOn ? namesIn(statements).filter((wanted) => !own.has(wanted)) : [];
    const names = [...new Set(["default", ...namesIn(asking), ...passedOn])];
    // All are one binding, so that two `export *` of one name agree.
    return [name, `export { ${names.map((each) => `any as ${JSON.stringify(each)}`)} } from "any";`];
  });
  return { ...Object.fromEntries(standIns), any: "export let any;" };
}

/** Gives the names of the modules that it parsed, which leave out those that only `import()` reaches. */
async function link(client: ModuleGraph): Promise<Set<string>> {
  // A graph is linked whole before its first module runs.
  const linker = {
    first: `throw Object.assign(new Error(), { name: "${LINKED}" });`,
    linker: `import "first"; import { App } from ${JSON.stringify(client.entry)};`,
  };
  const loader = loaderOf(client, { ...CLIENT_MODULES, ...standInsFor(client), ...linker });
  const parsed = new Set<string>();
  function load(name: string) {
    parsed.add(name);
    return loader(name);
  }
  const call = {
    module: "linker",
    name: "",
    argument: null,
    load,
    host: {},
    allowedHosts: [],
    onLog() {},
    timeoutMs: 10_000,
  };
  await withGuest(undefined, (guest) => guest.call(call)).catch((error: unknown) => {
    if (!(error instanceof GuestError) || error.guestName !== LINKED) throw error;
  });
  return parsed;
}

/** Throws unless the client parses and every import finds its export. None of it runs, since it expects a browser. */
export async function checkClientLinks(client: ModuleGraph): Promise<void> {
  const unseen = client.modules.filter(({ hash }) => !outlines.has(hash));
  const pace = new Pace();
  const known = new Map<CompiledModule, string>();
  for (const module of client.modules) {
    const outline = outlines.get(module.hash);
    known.set(module, outline ?? outlineOf(module));
    if (!outline) await pace.spend(0.05 + module.code.length / 20_000);
  }
  const whole = sha256Hex(JSON.stringify([client.entry, [...known].map(([{ name }, outline]) => [name, outline])]));
  // Most edits leave every outline as it was, and then the changed modules need only parse.
  const isSound =
    linkedOutlines.has(whole) &&
    (await withGuest(undefined, async (guest) => unseen.every(({ code }) => guest.parses(code))));
  const parsed = isSound ? undefined : await link(client);
  for (const [{ name, hash }, outline] of known) if (parsed?.has(name) ?? true) outlines.set(hash, outline);
  linkedOutlines.set(whole, true);
}
