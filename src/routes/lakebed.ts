import { Hono } from "hono";
import { readJson } from "../protocol/body.ts";
import { LakebedTokenBody, type LakebedTokenState } from "../protocol/lakebed.ts";
import type { SignedIn } from "./env.ts";

/** /v1/me/lakebed-token. No route gives the token back. */
export const lakebedToken = new Hono<SignedIn>()
  .get("/", async (c) => {
    const own = await c.env.ACCOUNTS.getByName(c.var.accountId).lakebedToken();
    const source = own ? "account" : c.var.settings.LAKEBED_TOKEN ? "builder" : null;
    return c.json({ source } satisfies LakebedTokenState);
  })
  .put("/", async (c) => {
    const { token } = await readJson(c, LakebedTokenBody);
    await c.env.ACCOUNTS.getByName(c.var.accountId).setLakebedToken(token);
    return c.body(null, 204);
  })
  .delete("/", async (c) => {
    await c.env.ACCOUNTS.getByName(c.var.accountId).removeLakebedToken();
    return c.body(null, 204);
  });
