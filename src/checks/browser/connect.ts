import * as z from "zod";
import { clock } from "../../lib/clock.ts";
import { clip } from "../../lib/words.ts";
import type { BrowserSource } from "../../protocol/browser.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { Devtools } from "./devtools.ts";
import { NoBrowser } from "./errors.ts";

const CONNECT_MS = 30_000;
const UPGRADE = { headers: { upgrade: "websocket" } };

/** Cloudflare's binding ignores the host. */
const BINDING_URL = "https://browser.invalid/v1/devtools/browser";

/** No name under `invalid` resolves, so a context that must use this proxy reaches nothing. */
const NO_NETWORK = { proxyServer: "http://nowhere.invalid:1", proxyBypassList: "<-loopback>" };

export interface Browser {
  devtools: Devtools;
  /** Such as "Chrome 140". */
  name: string;
  /** A profile in memory, with no network and no downloads. It ends with the connection at the latest. */
  newContext(): Promise<string>;
  close(): Promise<void>;
}

async function refusalIn(response: Response): Promise<NoBrowser> {
  return new NoBrowser(`It answered ${response.status}. ${clip(await response.text(), 400)}`.trim());
}

async function parsed<Schema extends z.ZodType>(response: Response, schema: Schema): Promise<z.output<Schema>> {
  if (!response.ok) throw await refusalIn(response);
  return schema.parse(await response.json());
}

async function upgradeAt(given: string): Promise<Response> {
  const url = new URL(given.replace(/^ws/, "http"));
  if (!given.startsWith("ws")) {
    url.pathname = url.pathname.replace(/\/?$/, "/json/version");
    const version = await parsed(await fetch(url), z.object({ webSocketDebuggerUrl: z.url() }));
    // A browser in a container names a host that only it can reach.
    url.pathname = new URL(version.webSocketDebuggerUrl).pathname;
  }
  return fetch(url, UPGRADE);
}

async function upgrade(source: BrowserSource): Promise<WebSocket> {
  let response: Response;
  if (typeof source === "string") {
    response = await upgradeAt(source);
  } else {
    const body = JSON.stringify({ guardrails: { allowedDomains: [new URL(HEADLESS_ORIGIN).host] } });
    const acquiring = { method: "POST", headers: { "content-type": "application/json" }, body };
    const { sessionId } = await parsed(await source.fetch(BINDING_URL, acquiring), z.object({ sessionId: z.string() }));
    response = await source.fetch(`${BINDING_URL}/${sessionId}`, UPGRADE);
  }
  if (!response.webSocket) throw await refusalIn(response);
  return response.webSocket;
}

/** A failure never quotes the address, which may hold a token. */
async function socketOf(source: BrowserSource, signal: AbortSignal | undefined): Promise<WebSocket> {
  const settled = new AbortController();
  const waiting = clock.wait(CONNECT_MS, AbortSignal.any([settled.signal, ...(signal ? [signal] : [])]));
  const upgrading = upgrade(source).catch((error) => {
    throw error instanceof NoBrowser ? error : new NoBrowser("No DevTools server answers at its address");
  });
  const socket = await Promise.race([upgrading, waiting]).finally(() => settled.abort());
  if (socket) return socket;
  upgrading.then((late) => new Devtools(late).close()).catch(() => {});
  throw new NoBrowser(`It did not start in ${CONNECT_MS / 1000} s`);
}

export async function connectToBrowser(source: BrowserSource, signal: AbortSignal | undefined): Promise<Browser> {
  const devtools = new Devtools(await socketOf(source, signal));
  const { send } = devtools.session();
  const isRented = typeof source !== "string";
  async function close(): Promise<void> {
    signal?.removeEventListener("abort", close);
    // Cloudflare counts a browser's time until it ends.
    if (isRented) await send("Browser.close").catch(() => {});
    devtools.close();
  }
  signal?.addEventListener("abort", close);

  async function newContext(): Promise<string> {
    const options = { disposeOnDetach: true, ...(!isRented && NO_NETWORK) };
    const { browserContextId } = await send("Target.createBrowserContext", options);
    // Nothing is meant to get this far, and not every server takes the command.
    await send("Browser.setDownloadBehavior", { behavior: "deny", browserContextId }).catch(() => {});
    return browserContextId;
  }
  const { product } = await send("Browser.getVersion").catch(async () => {
    await close();
    throw new NoBrowser("It does not speak the DevTools protocol");
  });
  const name = product
    .replace(/^Headless/, "")
    .replace(/^Edg\b/, "Edge")
    .replace(/\/(\d+).*/, " $1");
  return { devtools, name: clip(name, 40), newContext, close };
}
