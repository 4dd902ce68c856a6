import type { AnyNode } from "acorn";
import { simple } from "acorn-walk";
import { CAPSULE_MEMBERS, habitMessage, TABLE_USAGE } from "../protocol/database-habits.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { nameOf } from "./global-paths.ts";
import { cachedScan, type Use } from "./scan.ts";

const isDb = (node: AnyNode) =>
  node.type === "MemberExpression" && nameOf(node) === "db" && nameOf(node.object) === "ctx";

const isTable = (node: AnyNode) => node.type === "MemberExpression" && isDb(node.object);

function isScan(node: AnyNode, dialect: Dialect): boolean {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return false;
  const [method, owner] = [nameOf(node.callee), node.callee.object];
  const isCapsule = dialect === "capsule";
  if (method === "withIndex" || (isCapsule && method === "search")) return isTable(owner);
  return (method === "order" || (isCapsule && method === "filter")) && isScan(owner, dialect);
}

function messageFor(owner: AnyNode, name: string, dialect: Dialect): string | undefined {
  const part = isDb(owner) ? "db" : isTable(owner) ? "table" : isScan(owner, dialect) ? "scan" : undefined;
  if (!part || (dialect === "capsule" && CAPSULE_MEMBERS[part]?.includes(name))) return undefined;
  const isReleased = part === "table" ? Object.hasOwn(TABLE_USAGE, name) : part === "scan" && name === "order";
  return isReleased ? undefined : habitMessage(part, name, dialect);
}

const scanIn = (dialect: Dialect) =>
  cachedScan((program) => {
    const uses: Use[] = [];
    simple(program, {
      CallExpression({ callee }) {
        if (callee.type !== "MemberExpression") return;
        const message = messageFor(callee.object, nameOf(callee) ?? "", dialect);
        if (message) uses.push({ node: callee.property, message });
      },
    });
    return uses;
  }, /\bctx\.db\b/);

/** Calls from another database's API, for where the type checker is blind: in JavaScript, and on a `ctx: any`. */
export const scanForDatabaseHabits = { lakebed: scanIn("lakebed"), capsule: scanIn("capsule") };
