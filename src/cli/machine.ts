import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse as parseEnvFile } from "dotenv";
import { isLoopback, isPrivateChannel } from "../lib/sites.ts";
import { messageOf } from "../protocol/errors.ts";
import { pickSettings } from "../protocol/settings.ts";
import type { Builder } from "./builder.ts";

export const ROOT = join(import.meta.dirname, "../..");

const readText = (path: string) => new TextDecoder().decode(readFileSync(path));

/** npm replaces an installed package's folder on each update, so nothing may be kept in it. */
const isInstalled = !existsSync(join(ROOT, "src"));

const USUAL_DATA_DIR = isInstalled
  ? join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "capsule-builder")
  : join(ROOT, ".data");

export const DEFAULT_PORT = 8787;

/** `APPS_DOMAIN` for a builder on this computer, unless that is set. */
export const LOCAL_APPS_DOMAIN = "localhost";

/** The environment's settings, over those of .dev.vars. That is in the checkout, or else in the data folder. */
export function settingsFromMachine(dataDir: string): Record<string, string> {
  const file = join(isInstalled ? dataDir : ROOT, ".dev.vars");
  return { ...pickSettings(existsSync(file) ? parseEnvFile(readText(file)) : {}), ...pickSettings(process.env) };
}

/** npm runs scripts from the package's root, and keeps the folder that the person was in as INIT_CWD. */
export const dataDirOf = (given: string | undefined, below = ""): string =>
  given ? resolve((process.cwd() === ROOT && process.env.INIT_CWD) || ".", given) : join(USUAL_DATA_DIR, below);

export const addressFile = (dataDir: string): string => join(dataDir, "address");

/** Where the builder on this data last listened. */
export const lastAddress = (dataDir: string): string =>
  readKey(addressFile(dataDir)) ?? `http://127.0.0.1:${DEFAULT_PORT}`;

export const localKeyFile = (dataDir: string): string => join(dataDir, "owner-key");

export const deployedKeyFile = (dataDir: string, origin: string): string =>
  join(dataDir, "deployed", `${new URL(origin).host.replaceAll(":", "_")}.key`);

export const readKey = (file: string): string | undefined => (existsSync(file) ? readText(file).trim() : undefined);

export function writeKey(file: string, key: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, `${key}\n`, { mode: 0o600 });
}

export const signInLink = (origin: string, key: string): string => `${origin}/#key=${encodeURIComponent(key)}`;

/** The value of a --url option, to which the owner key will be sent. */
export function builderUrl(given: string): URL {
  if (isPrivateChannel(given)) return new URL(given);
  throw new Error("--url takes an https address, or an http one on this computer.");
}

/** A key from this machine's files goes only to the builder that it was made for. */
export function runningBuilder({ origin, hash }: URL, dataDir: string): Builder {
  const local = () => settingsFromMachine(dataDir).OWNER_KEY ?? readKey(localKeyFile(dataDir));
  const key =
    new URLSearchParams(hash.slice(1)).get("key") ||
    process.env.CAPSULE_BUILDER_KEY ||
    process.env.OWNER_KEY ||
    readKey(deployedKeyFile(dataDir, origin)) ||
    (isLoopback(origin) ? local() : undefined);
  return { origin, key };
}

/** Runs a command-line program. A failure prints its reason alone, and exits 1. */
export async function runProgram(program: () => Promise<void>): Promise<void> {
  try {
    await program();
  } catch (error) {
    if (process.argv.includes("--json")) console.log(JSON.stringify({ ok: false, error: messageOf(error) }));
    else console.error(messageOf(error));
    process.exit(1);
  }
}
