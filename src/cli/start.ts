import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { randomId } from "../lib/digest.ts";
import { readSettings } from "../protocol/settings.ts";
import { findBrowser, NO_BROWSER } from "./browser/find.ts";
import { offerBrowser } from "./browser/server.ts";
import { lockDataDir } from "./data-lock.ts";
import { fullDisk } from "./disk.ts";
import {
  addressFile,
  DEFAULT_PORT,
  dataDirOf,
  LOCAL_APPS_DOMAIN,
  localKeyFile,
  readKey,
  settingsFromMachine,
  signInLink,
  writeKey,
} from "./machine.ts";
import { npmRegistry } from "./npm-registry.ts";
import { serve } from "./serve.ts";

export const OPTIONS = `Options of start:
  --port N    The port on 127.0.0.1 (default ${DEFAULT_PORT}; 0 takes any free one)
  --data DIR  Where projects and the owner key are kept (default ${dataDirOf(undefined)})
  --json      Print the address, the sign-in link and the data folder as JSON`;

const Port = z.coerce.number().int().min(0).max(65535);

function keptOwnerKey(dataDir: string): string {
  const kept = readKey(localKeyFile(dataDir));
  if (kept) return kept;
  const key = randomId(24);
  writeKey(localKeyFile(dataDir), key);
  return key;
}

/** Starts the builder and prints its sign-in link. `below` is a folder in the usual data folder, to use in its place. */
export async function start(args: string[], overrides: Record<string, string> = {}, below?: string): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: "string", default: String(DEFAULT_PORT) },
      json: { type: "boolean" },
      data: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(OPTIONS);
  const port = Port.safeParse(values.port);
  if (!port.success) throw new Error(`--port takes a number from 0 to 65535, not "${values.port}".`);

  const dataDir = dataDirOf(values.data, below);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const noRoom = fullDisk(dataDir);
  if (noRoom) console.warn(`${noRoom.detail}. ${noRoom.fix}.`);
  lockDataDir(dataDir);
  const settings = { ...settingsFromMachine(dataDir), ...overrides };
  settings.OWNER_KEY ??= keptOwnerKey(dataDir);
  settings.APPS_DOMAIN ??= LOCAL_APPS_DOMAIN;
  // It listens on loopback, so whoever is not on this computer comes through a proxy.
  settings.PROXY_ADDRESS_HEADER ??= "x-forwarded-for";
  settings.NPM_REGISTRY ??= (await npmRegistry()) ?? "";
  const { BROWSER_CDP_URL, BROWSER_IDLE_SECONDS } = readSettings(settings);
  const browser = BROWSER_CDP_URL ? undefined : findBrowser();
  if (browser) settings.BROWSER_CDP_URL = await offerBrowser(browser, join(dataDir, "browser"), BROWSER_IDLE_SECONDS);

  const { origin } = await serve({ port: port.data, dataDir, settings });
  writeFileSync(addressFile(dataDir), `${origin}\n`);
  const link = signInLink(origin, settings.OWNER_KEY);
  if (values.json) return console.log(JSON.stringify({ ok: true, url: origin, link, dataDir }));
  console.log(`\nCapsule Builder is running, with its data in ${dataDir}`);
  if (!settings.BROWSER_CDP_URL) console.log(NO_BROWSER);
  console.log(`Open this link to sign in:\n\n  ${link}\n`);
}
