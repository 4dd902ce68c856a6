import type { Context } from "hono";
import * as z from "zod";
import { whyUnreachable } from "../http/reach.ts";
import { redact } from "../lib/redact.ts";
import { isLocalName, isLoopback } from "../lib/sites.ts";
import { OWNER_ID } from "../protocol/accounts.ts";
import { appsDomainAt } from "../protocol/addresses.ts";
import { DoctorReport, type Finding, unusedRoot } from "../protocol/doctor.ts";
import { ApiError, isPlatformFailure, messageOf, PLATFORM_FAILURE, STORAGE_FIX } from "../protocol/errors.ts";
import type { Settings } from "../protocol/settings.ts";
import { mailRouteOf, nameOfServer } from "../protocol/smtp.ts";
import type { Env, SignedIn } from "./env.ts";
import { route } from "./route.ts";

/** No object has this name, so asking it stores nothing. */
const NOBODY = "-";

const BINDINGS_FIX = "Restore the Durable Object bindings and migrations of wrangler.toml, then start or deploy again";
const TOOLCHAIN_FIX =
  "On Cloudflare, use the Workers Paid plan. Otherwise delete dist/ and node_modules/, then start or deploy again";

const appsDomainFix = ({ APPS_DOMAIN: domain }: Settings) =>
  `On Cloudflare, \`./deploy.sh --apps-domain ${domain}\` sets up the wildcard or lists what is left. Elsewhere, point *.${domain} at the builder, with a certificate and the Host header kept. APPS_DOMAIN=none frames apps instead`;

const MAIL_FIX = "Correct SMTP_URL and MAIL_FROM, or unset both. docs/mail.md describes them";

async function check(name: string, fix: string, work: () => Promise<string>): Promise<Finding> {
  try {
    return { name, ok: true, detail: await work() };
  } catch (error) {
    return { name, ok: false, detail: redact(messageOf(error)), fix };
  }
}

/** A check that runs in an object, and so also fails when that cannot open its storage. */
async function checkInObject(name: string, fix: string, work: () => Promise<string>): Promise<Finding> {
  const finding = await check(name, fix, work);
  return isPlatformFailure(finding.detail) ? { ...finding, detail: PLATFORM_FAILURE, fix: STORAGE_FIX } : finding;
}

async function reachObjects(env: Env): Promise<string> {
  const calls = {
    ACCOUNTS: () => env.ACCOUNTS.getByName(NOBODY).isValid(""),
    SESSIONS: () => env.SESSIONS.getByName(NOBODY).exists(),
    APP_HOSTS: async () => (await env.APP_HOSTS.getByName(NOBODY).fetch("https://app.invalid/")).text(),
    PACKAGES: () => env.PACKAGES.getByName(NOBODY).release(NOBODY),
    SLUGS: () => env.SLUGS.getByName(NOBODY).target(),
  };
  for (const [binding, call] of Object.entries(calls)) {
    try {
      await call();
    } catch (error) {
      throw new Error(`${binding} did not answer: ${messageOf(error)}`);
    }
  }
  return `${Object.keys(calls).join(", ")} answer`;
}

async function checkGitHub(settings: Settings): Promise<string> {
  const { GITHUB_CLIENT_ID: id, GITHUB_CLIENT_SECRET: secret, ALLOWED_GITHUB_USERS: allowed } = settings;
  if (!id !== !secret) throw new Error(`${id ? "GITHUB_CLIENT_SECRET" : "GITHUB_CLIENT_ID"} is missing`);
  if (!id) return "Not set up, which is optional";
  const who = allowed.includes("*") ? "Anyone" : allowed.join(", ") || "With no ALLOWED_GITHUB_USERS, nobody";
  return `The client id and secret are both set. ${who} can sign in with GitHub`;
}

async function checkAppsDomain(settings: Settings, origin: string): Promise<string> {
  const domain = appsDomainAt(settings, origin);
  if (!settings.APPS_DOMAIN) return "Apps are framed at /a/<slug>/. APPS_DOMAIN, which is optional, gives each a host";
  if (!domain)
    return `Apps are framed at ${origin}, since ${settings.APPS_DOMAIN} serves only the builder's own computer`;
  if (isLocalName(domain)) return `Each app is at <slug>.${domain}, for browsers on the builder's own computer`;
  // The domain may lead to another builder, and its visitors do not use this scheme and port.
  if (isLoopback(origin))
    return `APPS_DOMAIN is ${domain}, which was not checked. Give the builder's public address as --url to check it`;
  const problem = await whyUnreachable(unusedRoot(domain, origin), null);
  if (problem) throw new Error(problem);
  return `Each app is at <slug>.${domain}, and a host there answers`;
}

async function checkMail(settings: Settings): Promise<string> {
  if (!settings.SMTP_URL && !settings.MAIL_FROM)
    return "Not set up, which is optional. Live apps' mail waits meanwhile";
  const found = mailRouteOf(settings, true);
  if (typeof found === "string") throw new Error(found);
  const failure = await (await import("../host/mail/try-server.ts")).tryLogin(found);
  if (failure) throw new Error(failure);
  return `${nameOfServer(found.server)} ${found.server.login ? "takes the login" : "answers"}. Nothing was sent`;
}

/** It changes nothing, and reaches only the apps' domain and the mail server. */
async function examine(c: Context<SignedIn>): Promise<DoctorReport> {
  if (c.var.caller.id !== OWNER_ID) throw new ApiError("forbidden", "Only the builder's owner can run the doctor");
  const session = () => c.env.SESSIONS.getByName(NOBODY);
  const findings = [
    await checkInObject("objects", BINDINGS_FIX, () => reachObjects(c.env)),
    await checkInObject("compiler", TOOLCHAIN_FIX, () => session().selfCheck("compiler")),
    await checkInObject("sandbox", TOOLCHAIN_FIX, () => session().selfCheck("sandbox")),
    await check("github", "Set both GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET, or neither", () =>
      checkGitHub(c.var.settings),
    ),
    await check("apps", appsDomainFix(c.var.settings), () =>
      checkAppsDomain(c.var.settings, new URL(c.req.url).origin),
    ),
    await check("mail", MAIL_FIX, () => checkMail(c.var.settings)),
  ];
  return { findings };
}

const Ok = z.object({ ok: z.literal(true) });

export const doctor = [
  route("GET /health", { id: "getHealth", summary: "The Worker answers", isPublic: true, reply: Ok }, () => ({
    ok: true as const,
  })),
  route("GET /ready", { id: "getReady", summary: "A Durable Object answers", isPublic: true, reply: Ok }, async (c) => {
    await c.env.SLUGS.getByName(NOBODY).target();
    return { ok: true as const };
  }),
  route("GET /v1/doctor", { id: "runDoctor", summary: "Check the builder", reply: DoctorReport }, examine),
];
