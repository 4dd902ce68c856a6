import type { AnyNode } from "acorn";
import { ancestor } from "acorn-walk";
import { type CompiledModule, MODULE_PREFIX, type ModuleGraph } from "../protocol/capsule.ts";
import type { ConnectionName } from "../protocol/setup-names.ts";
import { type Definitions, destinationsOf, type Text, textReader, wordsOf } from "./addresses.ts";
import { nameOf, stringOf } from "./global-paths.ts";
import { parseCompiled } from "./scan.ts";
import { overWholeFile } from "./whole-file.ts";

const MENTIONS = /\b(?:env|fetch|email|payments|ai|https?)\b/;

/** By the member of `ctx`. */
const SERVICES = new Map<string | undefined, { service: ConnectionName; call: string }>([
  ["email", { service: "mail", call: "send" }],
  ["payments", { service: "payments", call: "checkout" }],
  ["ai", { service: "ai", call: "generate" }],
]);

/** What a server's own code asks for, each with the file and line of its first use. */
export interface ServerUses {
  services: Map<ConnectionName, string>;
  /** `hasDefault` when every read gives a value to use in its place. */
  secrets: Map<string, { at: string; hasDefault: boolean }>;
  /** By the host's name. */
  hosts: Map<string, { at: string; origin: string }>;
  /** The secrets that hold an address which it fetches. */
  addresses: Map<string, string>;
  computedSecrets: Set<string>;
  computedHosts: Set<string>;
}

interface Reading {
  uses: ServerUses;
  definitions: Definitions;
  fetches: { address: Text; at: string }[];
  /** Each `ctx.env[name]`, as in a helper that throws when a secret is missing. */
  lookups: { name: Text; at: string }[];
}

const keepFirst = <Key, Value>(map: Map<Key, Value>, key: Key, value: Value) => map.has(key) || map.set(key, value);

function noteSecret({ secrets }: ServerUses, name: string | undefined, at: string, hasDefault: boolean): void {
  if (name === undefined || name === "OWNER_USER_ID") return;
  const known = secrets.get(name);
  secrets.set(name, { at: known?.at ?? at, hasDefault: hasDefault && (known?.hasDefault ?? true) });
}

function readModule(module: CompiledModule, { uses, definitions, fetches, lookups }: Reading): void {
  const parsed = parseCompiled(module);
  if (!parsed) return;
  const { textOf, envIn, secretIn, isGlobal } = textReader(parsed.program);
  const placeOf = (node: AnyNode) => `${module.name.slice(MODULE_PREFIX.length)}:${parsed.placeOf(node).line}`;

  function isDefaulted(node: AnyNode, parent: AnyNode | undefined): boolean {
    if (parent?.type !== "LogicalExpression" || parent.operator === "&&" || parent.left !== node) return false;
    if (parent.right.type === "Literal") return Boolean(parent.right.value);
    const text = textOf(parent.right);
    return text.length > 0 && text.every((piece) => typeof piece === "string");
  }
  function noteRead(owner: AnyNode | null | undefined, read: AnyNode, hasDefault: boolean): void {
    const name = nameOf(read);
    const secret = secretIn(owner, name);
    if (secret) noteSecret(uses, secret, placeOf(read), hasDefault);
    // A service may be handed on, and called under another name.
    const service = owner?.type === "Identifier" && owner.name === "ctx" && SERVICES.get(name)?.service;
    if (service) keepFirst(uses.services, service, placeOf(read));
  }
  function define(name: string, node: AnyNode): void {
    const values = definitions.get(name) ?? [];
    values.push(textOf(node));
    definitions.set(name, values);
  }

  ancestor(parsed.program, {
    MemberExpression(node, _, ancestors) {
      if (node.computed && stringOf(node.property) === undefined && envIn(node.object))
        lookups.push({ name: textOf(node.property), at: placeOf(node) });
      noteRead(node.object, node, isDefaulted(node, ancestors.at(-2)));
    },
    VariableDeclarator({ id, init }, _, ancestors) {
      for (const property of id.type === "ObjectPattern" ? id.properties : [])
        if (property.type === "Property") noteRead(init, property, property.value.type === "AssignmentPattern");
      if (id.type === "Identifier" && init && ancestors.at(-3)?.type === "ExportNamedDeclaration")
        define(id.name, init);
    },
    CallExpression(node) {
      const { callee, arguments: given } = node;
      if (callee.type === "MemberExpression") {
        const known = SERVICES.get(nameOf(callee.object));
        if (known && known.call === nameOf(callee)) keepFirst(uses.services, known.service, placeOf(node));
      }
      const isOfGlobals =
        callee.type === "MemberExpression"
          ? nameOf(callee.object) === "globalThis"
          : callee.type === "Identifier" && isGlobal(callee);
      if (nameOf(callee) === "fetch" && isOfGlobals && given[0])
        fetches.push({ address: textOf(given[0]), at: placeOf(node) });
      else if (callee.type === "Identifier")
        for (const [index, argument] of given.entries()) define(`${callee.name}#${index}`, argument);
    },
  });
}

/** Reads the app's own modules, and not its packages. It runs nothing. */
export async function usesOf({ modules }: ModuleGraph): Promise<ServerUses> {
  const uses: ServerUses = {
    services: new Map(),
    secrets: new Map(),
    hosts: new Map(),
    addresses: new Map(),
    computedSecrets: new Set(),
    computedHosts: new Set(),
  };
  const reading: Reading = { uses, definitions: new Map(), fetches: [], lookups: [] };
  const read = (module: CompiledModule) =>
    overWholeFile(module.code, () => readModule(module, reading)).catch((error) => {
      // A file that is nested too deeply to walk must not keep an app from its deploy.
      if (!(error instanceof RangeError)) throw error;
      uses.computedHosts.add(module.name.slice(MODULE_PREFIX.length));
    });
  for (const module of modules) if (MENTIONS.test(module.code)) await read(module);
  // Any module may call a helper with a secret's name.
  if (reading.lookups.length > 0) for (const module of modules) if (!MENTIONS.test(module.code)) await read(module);
  for (const { name, at } of reading.lookups) {
    for (const word of wordsOf(name, reading.definitions)) {
      if (word && /^[A-Za-z_]\w*$/.test(word)) noteSecret(uses, word, at, false);
      else uses.computedSecrets.add(at);
    }
  }
  for (const { address, at } of reading.fetches) {
    for (const destination of destinationsOf(address, reading.definitions)) {
      const url = destination && "origin" in destination && URL.parse(destination.origin);
      if (url) keepFirst(uses.hosts, url.host, { at, origin: url.origin });
      else if (destination && "secret" in destination) keepFirst(uses.addresses, destination.secret, at);
      else uses.computedHosts.add(at);
    }
  }
  return uses;
}
