// Goes into a server bundle for Lakebed, so it keeps to Lakebed's source rules.
import type { AuthData } from "../../protocol/app.ts";

interface Context {
  db: unknown;
  log: unknown;
  auth: unknown;
  env: Record<string, string | undefined>;
}

interface Definition {
  mutations: { seed(ctx: Context, ...args: unknown[]): unknown };
}

async function digestOf(text: string): Promise<string> {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * A `seed` admits only the app's owner, and a deploy reaches Lakebed as a guest. This runs `seed` as the owner for the
 * one caller who holds the key behind `keyDigest`. Any other call reaches it unchanged.
 */
export function withSeedKey(definition: Definition, keyDigest: string, owner: AuthData): Definition {
  const original = definition.mutations.seed;
  async function seed(ctx: Context, ...args: unknown[]): Promise<unknown> {
    if (typeof args[0] !== "string" || (await digestOf(args[0])) !== keyDigest) return original(ctx, ...args);
    const userId = ctx.env.OWNER_USER_ID ?? String(owner.userId);
    const identity = { ...owner, userId, subject: userId };
    const auth = { ...identity, requireIdentity: () => identity, requireSignedIn: () => identity };
    return original({ db: ctx.db, log: ctx.log, auth, env: { ...ctx.env, OWNER_USER_ID: userId } });
  }
  return { ...definition, mutations: { ...definition.mutations, seed } };
}
