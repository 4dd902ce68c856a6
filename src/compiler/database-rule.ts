import type { AnyNode } from "acorn";
import { simple } from "acorn-walk";
import { habitMessage, TABLE_USAGE } from "../protocol/database-habits.ts";
import { nameOf } from "./global-paths.ts";
import { cachedScan, type Use } from "./scan.ts";

const isDb = (node: AnyNode) =>
  node.type === "MemberExpression" && nameOf(node) === "db" && nameOf(node.object) === "ctx";

const isTable = (node: AnyNode) => node.type === "MemberExpression" && isDb(node.object);

function isScan(node: AnyNode): boolean {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return false;
  const [method, owner] = [nameOf(node.callee), node.callee.object];
  return method === "withIndex" ? isTable(owner) : method === "order" && isScan(owner);
}

function messageFor(owner: AnyNode, name: string): string | undefined {
  if (isDb(owner)) return habitMessage("db", name);
  if (isTable(owner)) return Object.hasOwn(TABLE_USAGE, name) ? undefined : habitMessage("table", name);
  return isScan(owner) ? habitMessage("scan", name) : undefined;
}

/** Calls from another database's API, for where the type checker is blind: in JavaScript, and on a `ctx: any`. */
export const scanForDatabaseHabits = cachedScan((program) => {
  const uses: Use[] = [];
  simple(program, {
    CallExpression({ callee }) {
      if (callee.type !== "MemberExpression") return;
      const message = messageFor(callee.object, nameOf(callee) ?? "");
      if (message) uses.push({ node: callee.property, message });
    },
  });
  return uses;
}, /\bctx\.db\b/);
