import type { AnyNode } from "acorn";
import { ancestor } from "acorn-walk";
import { type CompiledModule, MODULE_PREFIX, type ModuleGraph } from "../protocol/capsule.ts";
import type { ConnectionName } from "../protocol/setup-names.ts";
import { type Definitions, destinationsOf, type Text, textReader } from "./addresses.ts";
import { nameOf, stringOf } from "./global-paths.ts";
import { parseCompiled } from "./scan.ts";
import { overWholeFile } from "./whole-file.ts";

const MENTIONS = /\b(?:env|fetch|email|payments|ai|https?)\b/;

const SERVICE_CALLS: Record<string, ConnectionName> = {
  "email.send": "mail",
  "payments.checkout": "payments",
  "ai.generate": "ai",
};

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
}

const keepFirst = <Key, Value>(map: Map<Key, Value>, key: Key, value: Value) => map.has(key) || map.set(key, value);

const isDefaulted = (node: AnyNode, parent: AnyNode | undefined) =>
  parent?.type === "LogicalExpression" &&
  parent.operator !== "&&" &&
  parent.left === node &&
  parent.right.type === "Literal" &&
  Boolean(parent.right.value);

function readModule(module: CompiledModule, { uses, definitions, fetches }: Reading): void {
  const parsed = parseCompiled(module);
  if (!parsed) return;
  const { textOf, envIn, secretIn, isGlobal } = textReader(parsed.program);
  const placeOf = (node: AnyNode) => `${module.name.slice(MODULE_PREFIX.length)}:${parsed.placeOf(node).line}`;

  function noteSecret(name: string | undefined, node: AnyNode, hasDefault: boolean): void {
    if (name === undefined || name === "OWNER_USER_ID") return;
    const known = uses.secrets.get(name);
    uses.secrets.set(name, { at: known?.at ?? placeOf(node), hasDefault: hasDefault && (known?.hasDefault ?? true) });
  }
  function define(name: string, node: AnyNode): void {
    const values = definitions.get(name) ?? [];
    values.push(textOf(node));
    definitions.set(name, values);
  }

  ancestor(parsed.program, {
    MemberExpression(node, _, ancestors) {
      if (node.computed && stringOf(node.property) === undefined && envIn(node.object))
        uses.computedSecrets.add(placeOf(node));
      noteSecret(secretIn(node.object, nameOf(node)), node, isDefaulted(node, ancestors.at(-2)));
    },
    VariableDeclarator({ id, init }, _, ancestors) {
      for (const property of id.type === "ObjectPattern" ? id.properties : [])
        if (property.type === "Property")
          noteSecret(secretIn(init, nameOf(property)), property, property.value.type === "AssignmentPattern");
      if (id.type === "Identifier" && init && ancestors.at(-3)?.type === "ExportNamedDeclaration")
        define(id.name, init);
    },
    CallExpression(node) {
      const { callee, arguments: given } = node;
      if (callee.type === "MemberExpression") {
        const service = SERVICE_CALLS[`${nameOf(callee.object)}.${nameOf(callee)}`];
        if (service) keepFirst(uses.services, service, placeOf(node));
      }
      if (callee.type !== "Identifier") return;
      if (callee.name === "fetch" && isGlobal(callee) && given[0])
        fetches.push({ address: textOf(given[0]), at: placeOf(node) });
      else for (const [index, argument] of given.entries()) define(`${callee.name}#${index}`, argument);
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
  const reading: Reading = { uses, definitions: new Map(), fetches: [] };
  for (const module of modules.filter(({ code }) => MENTIONS.test(code))) {
    await overWholeFile(module.code, () => readModule(module, reading)).catch((error) => {
      // A file that is nested too deeply to walk must not keep an app from its deploy.
      if (!(error instanceof RangeError)) throw error;
      uses.computedHosts.add(module.name.slice(MODULE_PREFIX.length));
    });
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
