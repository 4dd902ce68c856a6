import type { AppGrants } from "../protocol/app.ts";

/** It is of the real value's kind, so that code which parses that goes on. Nothing else of the real one is in it. */
function madeUp(name: string, real: string): string {
  if (real === "") return real;
  if (/^https?:\/\//.test(real)) return `https://made-up.test/${name}`;
  if (/^[^\s@:/]+@[^\s@:/]+$/.test(real)) return `made-up-${name.toLowerCase()}@example.test`;
  if (/^\d+$/.test(real)) return "12345";
  return /^\s*\{.*\}\s*$/s.test(real) ? JSON.stringify({ madeUp: name }) : `made-up-${name}`;
}

/** The owner's id is in `env`, and is no secret. */
export function withMadeUpSecrets({ env, ...grants }: AppGrants): AppGrants {
  const entries = Object.entries(env).map(([name, real]) => [
    name,
    name === "OWNER_USER_ID" ? real : madeUp(name, real),
  ]);
  return { ...grants, env: Object.fromEntries(entries) };
}
