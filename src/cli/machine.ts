import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse as parseEnvFile } from "dotenv";
import { messageOf } from "../protocol/errors.ts";
import { pickSettings } from "../protocol/settings.ts";
import { isPrivateChannel } from "../protocol/sites.ts";

export const ROOT = join(import.meta.dirname, "../..");

const readText = (path: string) => new TextDecoder().decode(readFileSync(path));

/** The environment's settings, over those of .dev.vars. */
export function settingsFromMachine(): Record<string, string> {
  const file = join(ROOT, ".dev.vars");
  return { ...pickSettings(existsSync(file) ? parseEnvFile(readText(file)) : {}), ...pickSettings(process.env) };
}

/** npm runs scripts from the package's root, and keeps the folder that the person was in as INIT_CWD. */
export const dataDirOf = (given: string | undefined, standard = ".data"): string =>
  given ? resolve(process.env.INIT_CWD ?? ".", given) : join(ROOT, standard);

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

/** Runs a command-line program. A failure prints its reason alone, and exits 1. */
export async function runProgram(program: () => Promise<void>): Promise<void> {
  try {
    await program();
  } catch (error) {
    console.error(messageOf(error));
    process.exit(1);
  }
}
