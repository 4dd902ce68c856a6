import * as z from "zod";
import { usesOf } from "../../compiler/server-uses.ts";
import { readCapped } from "../../http/streams.ts";
import { clock } from "../../lib/clock.ts";
import { randomId } from "../../lib/digest.ts";
import type { AppGrants } from "../../protocol/app.ts";
import { ApiError } from "../../protocol/errors.ts";
import { GOOGLE_CALLBACK_PATH } from "../../protocol/hosting.ts";
import { hasGoogle, type Settings } from "../../protocol/settings.ts";
import type { SetupTest, SetupTestBody } from "../../protocol/setup.ts";
import { isAmong } from "../../sandbox/fetch.ts";
import type { Candidate } from "../candidate.ts";
import { addressIn } from "./list.ts";

const TIMEOUT_SECONDS = 10;
const MAX_REPLY_BYTES = 100_000;

const failed = (text: string): SetupTest => ({ ok: false, text });

const send = (url: string, init: RequestInit = {}) =>
  fetch(url, { ...init, redirect: "manual", signal: clock.timeout(TIMEOUT_SECONDS * 1000) });

function testSecret({ env }: AppGrants, name: string): SetupTest {
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  if (value === undefined) return failed("It is not set.");
  if (value.trim() === "") return failed("It is set, and empty.");
  if (/^[ \t]|[ \t]$|^(["']).*\1$/s.test(value))
    return failed("It is set, with spaces or quotes around it, which the app gets too.");
  return { ok: true, text: "It is set. It was sent nowhere, so this does not show that its service accepts it." };
}

async function testHost({ allowedHosts }: AppGrants, url: URL | undefined): Promise<SetupTest> {
  if (!url) throw new ApiError("not_found", "The app's server calls no such host");
  if (!isAmong(url, allowedHosts)) return failed("It is not allowed, so it was not called.");
  const response = await send(`${url.origin}/`, { method: "HEAD" }).catch(() => undefined);
  if (!response) return failed(`It is allowed, and could not be reached within ${TIMEOUT_SECONDS} s.`);
  return {
    ok: response.status < 500,
    text: `It is allowed, and answered HEAD / with ${response.status}. No key was sent, and the app's own calls were not tried.`,
  };
}

const jsonOf = async (response: Response): Promise<unknown> =>
  JSON.parse(Buffer.from(await readCapped(response, MAX_REPLY_BYTES, "Google's reply")).toString());

/** Offers a made-up code. A server that knows the client refuses only that, as RFC 6749 has it in section 5.2. */
async function googleError(settings: Settings, origin: string): Promise<string> {
  const described = await send(`${settings.GOOGLE_ISSUER.replace(/\/$/, "")}/.well-known/openid-configuration`);
  const { token_endpoint } = z.object({ token_endpoint: z.url() }).parse(await jsonOf(described));
  const body = new URLSearchParams({
    grant_type: "authorization_code",
    code: randomId(16),
    redirect_uri: origin + GOOGLE_CALLBACK_PATH,
    client_id: settings.GOOGLE_CLIENT_ID ?? "",
    client_secret: settings.GOOGLE_CLIENT_SECRET ?? "",
  });
  const reply = await jsonOf(await send(token_endpoint, { method: "POST", body }));
  return z.object({ error: z.string().regex(/^\w{1,50}$/) }).parse(reply).error;
}

async function testGoogle(settings: Settings, origin: string): Promise<SetupTest> {
  if (!hasGoogle(settings)) return failed("GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET are not both set on the builder.");
  const error = await googleError(settings, origin).catch(() => undefined);
  if (error === undefined) return failed("Google could not be reached, or its answer could not be read.");
  if (error !== "invalid_grant") return failed(`Google refused the builder's client, with ${error}.`);
  return {
    ok: true,
    text: "Google answered, and did not refuse the client's id and secret. Nobody signed in, so the redirect URI is untried.",
  };
}

/** Each result says what it rests on. Only an allowed host is called, and no secret of the app's is sent. */
export async function testSetup(candidate: Candidate, { kind, name }: SetupTestBody): Promise<SetupTest> {
  const { project } = candidate;
  if (kind === "google") return testGoogle(project.settings(), await project.origin());
  const grants = await project.grants();
  if (kind === "secret") return testSecret(grants, name);
  const { loaded } = await candidate.load();
  const uses = loaded && (await usesOf(loaded.capsule.server));
  if (kind === "secret_host") return testHost(grants, uses?.addresses.has(name) ? addressIn(grants, name) : undefined);
  const origin = uses?.hosts.get(name)?.origin;
  return testHost(grants, origin ? new URL(origin) : undefined);
}
