import { type Context, Hono } from "hono";
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { OWNER_ID } from "../protocol/accounts.ts";
import { Hostname } from "../protocol/addresses.ts";
import type { Confirmation } from "../protocol/api.ts";
import { parseInput } from "../protocol/errors.ts";
import {
  ConfirmBody,
  ConsentBody,
  ConsentQuery,
  ExportQuery,
  SecretBody,
  SecretPath,
  SlugBody,
} from "../protocol/hosting.ts";
import { appHostName } from "../protocol/objects.ts";
import { type InProject, ownerOnly } from "./env.ts";
import { ownerLink } from "./owner-link.ts";

const numberIn = (c: Context, name: string) => parseInput(z.coerce.number().int().positive(), c.req.param(name));

const hostOf = (c: Context<InProject>) => c.env.APP_HOSTS.getByName(appHostName(c.req.param("id") ?? "", "live"));

const download = (c: Context, body: ReadableStream, name: string) =>
  c.body(body, 200, {
    "content-type": "application/json",
    "content-disposition": `attachment; filename="${name}.json"`,
  });

const formatIn = (c: Context) => (parseInput(ExportQuery, c.req.query()).format === "2" ? 2 : 1);

const hostnameIn = (c: Context) => parseInput(Hostname, c.req.param("hostname"));

const nameRequest = (c: Context<InProject>, confirmed: string[]) => ({
  isBuildersOwner: c.var.caller.id === OWNER_ID,
  confirmed,
});

function unconfirmed(c: Context, confirmations: Confirmation[]): Response {
  const message = `${confirmations.map(({ message }) => message).join(" ")} Send their ids in "confirm" to go ahead.`;
  return c.json({ error: { code: "conflict", message }, confirmations }, 409);
}

/** A project's secrets. No route gives a value back. */
export const secrets = new Hono<InProject>()
  .get("/", async (c) => c.json({ names: await c.var.session.secretNames() }))
  .put("/:name", async (c) => {
    const { name } = parseInput(SecretPath, c.req.param());
    await c.var.session.setSecret(name, (await readJson(c, SecretBody)).value);
    return c.body(null, 204);
  })
  .delete("/:name", async (c) => {
    await c.var.session.setSecret(c.req.param("name"), null);
    return c.body(null, 204);
  });

/** A project's app on built-in hosting. */
export const live = new Hono<InProject>()
  .delete("/", async (c) => {
    await c.var.session.takeDown();
    return c.body(null, 204);
  })
  .put("/slug", async (c) => {
    const { slug, confirm } = await readJson(c, SlugBody);
    const renamed = await c.var.session.renameLive(slug, nameRequest(c, confirm));
    return "confirmations" in renamed ? unconfirmed(c, renamed.confirmations) : c.json(renamed);
  })
  .get("/domains", async (c) => c.json({ domains: await c.var.session.domains() }))
  .put("/domains/:hostname", async (c) => {
    const { confirm } = await readJson(c, ConfirmBody);
    const domain = await c.var.session.attachDomain(hostnameIn(c), nameRequest(c, confirm));
    return "confirmations" in domain ? unconfirmed(c, domain.confirmations) : c.json(domain);
  })
  .delete("/domains/:hostname", async (c) => {
    await c.var.session.detachDomain(hostnameIn(c));
    return c.body(null, 204);
  })
  .post("/owner-link", ownerOnly, ownerLink)
  .get("/releases", async (c) => c.json({ releases: await hostOf(c).releases() }))
  .post("/releases/:release/rollback", async (c) => {
    const switched = await c.var.session.rollBack(numberIn(c, "release"), (await readJson(c, ConfirmBody)).confirm);
    if ("release" in switched) return c.json({ release: switched.release, backup: switched.backup });
    return unconfirmed(c, switched.confirmations);
  })
  .get("/data", async (c) => download(c, await hostOf(c).exportFile(formatIn(c)), "data"))
  .put("/data", async (c) => {
    const { ask, confirm } = parseInput(ConsentQuery, c.req.query());
    const consent = { ask: ask === "true", confirm: confirm.split(",") };
    const imported = await hostOf(c).importFile(c.req.raw.body ?? new Blob().stream(), consent);
    return "confirmations" in imported ? unconfirmed(c, imported.confirmations) : c.json(imported);
  })
  .get("/backups", async (c) => c.json({ backups: await hostOf(c).backups() }))
  .get("/backups/:backup", async (c) => {
    const backup = numberIn(c, "backup");
    return download(c, await hostOf(c).exportFile(formatIn(c), backup), `backup-${backup}`);
  })
  .delete("/backups/:backup", async (c) => {
    await hostOf(c).deleteBackup(numberIn(c, "backup"));
    return c.body(null, 204);
  })
  .post("/backups/:backup/restore", async (c) => {
    const restored = await c.var.session.restoreBackup(numberIn(c, "backup"), await readJson(c, ConsentBody));
    return "confirmations" in restored ? unconfirmed(c, restored.confirmations) : c.json(restored);
  });
