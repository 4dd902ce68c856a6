import type { Context } from "hono";
import * as z from "zod";
import { AppKind } from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import { MailMessage, MailOverview, MailQuery } from "../protocol/mail.ts";
import { parseAddress } from "../protocol/mail-address.ts";
import { readSettings } from "../protocol/settings.ts";
import { MailConnection, mailConnectionOf, mailRouteOf, nameOfServer } from "../protocol/smtp.ts";
import { hostOf, type InProject, ownerOnly } from "./env.ts";
import { BYTES, route } from "./route.ts";

const ofApp = { app: AppKind };
const ofMessage = { ...ofApp, message: z.coerce.number().int() };
const Count = z.object({ count: z.int() });

/** An app's mail depends on who owns it, and not on who asks. */
const isOwnerTrusted = async (c: Context<InProject>) =>
  c.env.ACCOUNTS.getByName(await c.var.session.ownerId()).isTrusted();

/** The HTML may be a stranger's, and a picture from the web would tell them who has read it. Links open elsewhere. */
const HTML_HEADERS = {
  "content-security-policy":
    "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'self'",
  "referrer-policy": "no-referrer",
  "x-dns-prefetch-control": "off",
};
/** For these a browser may open a connection, whatever the policy. */
const CONNECTS = /<(?=link|i?frame)/gi;

/** RFC 8187. */
const encodedName = (filename: string) =>
  encodeURIComponent(filename).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

/** The mail of a project's Preview, or of its live app, and the server that the latter goes through. */
export const appMail = [
  route(
    "GET /v1/projects/{id}/apps/{app}/mail",
    { id: "listMail", summary: "Its mail, and why any waits", params: ofApp, query: MailQuery, reply: MailOverview },
    (c, { params, query }) => hostOf(c, params).listMail(query),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/mail/retry",
    {
      id: "retryAllMail",
      summary: "Queue the failed messages again, or try the waiting ones now",
      params: ofApp,
      body: z.object({ state: z.enum(["waiting", "failed"]) }),
      reply: Count,
    },
    async (c, { params, body }) => ({ count: await hostOf(c, params).retryAllMail(body.state) }),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/mail/discard",
    {
      id: "discardAllMail",
      summary: "Delete all the messages in one state",
      params: ofApp,
      body: MailQuery.pick({ state: true }).required(),
      reply: Count,
    },
    async (c, { params, body }) => ({ count: await hostOf(c, params).discardAllMail(body.state) }),
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/mail/{message}",
    { id: "readMail", summary: "One message", params: ofMessage, reply: MailMessage },
    (c, { params }) => hostOf(c, params).readMail(params.message),
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/mail/{message}/html",
    {
      id: "readMailHtml",
      summary: "Its HTML, as a page that runs no script and loads nothing",
      params: ofMessage,
      reply: { mediaType: "text/html" },
    },
    async (c, { params }) => {
      const { html } = await hostOf(c, params).readMail(params.message);
      if (html === undefined) throw new ApiError("not_found", "The message has no HTML");
      return c.html(`<!doctype html><base target="_blank">${html.replace(CONNECTS, "<x-")}`, 200, HTML_HEADERS);
    },
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/mail/{message}/attachments/{index}",
    {
      id: "readMailAttachment",
      summary: "One of its attachments, counted from 0",
      params: { ...ofMessage, index: z.coerce.number().int() },
      reply: BYTES,
    },
    async (c, { params }) => {
      const { filename, bytes } = await hostOf(c, params).readMailAttachment(params.message, params.index);
      return c.body(new Uint8Array(bytes), 200, {
        "content-type": BYTES.mediaType,
        "content-disposition": `attachment; filename*=UTF-8''${encodedName(filename)}`,
      });
    },
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/mail/{message}/retry",
    { id: "retryMail", summary: "Try a waiting or a failed message now", params: ofMessage },
    (c, { params }) => hostOf(c, params).retryMail(params.message),
  ),
  route(
    "DELETE /v1/projects/{id}/apps/{app}/mail/{message}",
    { id: "discardMail", summary: "Delete a message. One that waits is then never sent", params: ofMessage },
    (c, { params }) => hostOf(c, params).discardMail(params.message),
  ),
  route(
    "GET /v1/projects/{id}/connections/mail",
    { id: "getMailConnection", summary: "Whether the live app has a mail server", reply: MailConnection },
    async (c) => mailConnectionOf(readSettings(c.env), await isOwnerTrusted(c)),
  ),
  route(
    "POST /v1/projects/{id}/connections/mail/test",
    {
      id: "testMailConnection",
      summary: "Send a test message through that server, now",
      guard: ownerOnly,
      body: z.object({ to: z.string() }),
      reply: z.object({ ok: z.boolean(), message: z.string().describe("What happened, or exactly what failed") }),
    },
    async (c, { body }) => {
      const to = parseAddress(body.to);
      if (!to) throw new ApiError("bad_request", "Give one email address, such as you@example.com");
      const found = mailRouteOf(c.var.settings, c.var.caller.isTrusted);
      if (typeof found === "string") return { ok: false, message: found };
      const { sendTestMessage } = await import("../host/mail/try-server.ts");
      const failure = await sendTestMessage(found, (await c.var.session.state()).name, to);
      const taken = `${nameOfServer(found.server)} took a message for ${to}. If it does not arrive, look among spam`;
      return { ok: failure === undefined, message: failure ?? taken };
    },
  ),
];
