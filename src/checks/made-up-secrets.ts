import { usesOf } from "../compiler/server-uses.ts";
import type { AppGrants } from "../protocol/app.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";

/** It is of the real value's kind, so that code which parses that goes on. Nothing else of the real one is in it. */
function madeUp(name: string, real: string): string {
  if (real === "") return real;
  if (/^https?:\/\//.test(real)) return `https://made-up.test/${name}`;
  if (/^[^\s@:/]+@[^\s@:/]+$/.test(real)) return `made-up-${name.toLowerCase()}@example.test`;
  if (/^\d+$/.test(real)) return "12345";
  return /^\s*\{.*\}\s*$/s.test(real) ? JSON.stringify({ madeUp: name }) : `made-up-${name}`;
}

/** For those that the server reads and nobody has set, so that an app can be tried whole before it is connected. */
async function unsetSecretsOf(server: ModuleGraph): Promise<[name: string, likely: string][]> {
  if (!server.modules.some(({ code }) => /\benv\b/.test(code))) return [];
  const { secrets, addresses } = await usesOf(server);
  const likely = (name: string) =>
    addresses.has(name) || name.endsWith("URL") ? "https://a" : name.endsWith("EMAIL") ? "a@b" : "a";
  return [...secrets].flatMap(([name, { hasDefault }]) => (hasDefault ? [] : [[name, likely(name)]]));
}

/** The owner's id is in `env`, and is no secret. */
export async function withMadeUpSecrets({ env, ...grants }: AppGrants, server: ModuleGraph): Promise<AppGrants> {
  const entries = [...(await unsetSecretsOf(server)), ...Object.entries(env)].map(([name, real]) => [
    name,
    name === "OWNER_USER_ID" ? real : madeUp(name, real),
  ]);
  return { ...grants, env: Object.fromEntries(entries) };
}
