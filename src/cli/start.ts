import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { parse as parseEnvFile } from "dotenv";
import * as z from "zod";
import { randomId } from "../protocol/digest.ts";
import { messageOf } from "../protocol/errors.ts";
import { pickSettings, readSettings } from "../protocol/settings.ts";
import { ROOT, serve } from "./serve.ts";

const USAGE = `Options:
  --port N    The port on 127.0.0.1 (default 8787; 0 takes any free one)
  --data DIR  Where projects and the owner key are kept (default .data)`;

const Port = z.coerce.number().int().min(0).max(65535);

const readText = (path: string) => new TextDecoder().decode(readFileSync(path));

function settingsFromMachine(): Record<string, string> {
  const file = join(ROOT, ".dev.vars");
  return { ...pickSettings(existsSync(file) ? parseEnvFile(readText(file)) : {}), ...pickSettings(process.env) };
}

function keptOwnerKey(dataDir: string): string {
  const file = join(dataDir, "owner-key");
  if (!existsSync(file)) writeFileSync(file, `${randomId(24)}\n`, { mode: 0o600 });
  return readText(file).trim();
}

async function run(args: string[], overrides: Record<string, string>, defaultDataDir: string): Promise<void> {
  const { values } = parseArgs({
    args,
    options: { port: { type: "string", default: "8787" }, data: { type: "string" }, help: { type: "boolean" } },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const port = Port.safeParse(values.port);
  if (!port.success) throw new Error(`--port takes a number from 0 to 65535, not "${values.port}".`);

  // npm runs scripts from the package's root, and keeps the folder that the person was in as INIT_CWD.
  const dataDir = values.data ? resolve(process.env.INIT_CWD ?? ".", values.data) : join(ROOT, defaultDataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const settings = { ...settingsFromMachine(), ...overrides };
  settings.OWNER_KEY ??= keptOwnerKey(dataDir);
  readSettings(settings);

  const { origin } = await serve({ port: port.data, dataDir, settings });
  console.log(`\nCapsule Builder is running, with its data in ${dataDir}`);
  console.log(`Open this link to sign in:\n\n  ${origin}/#key=${encodeURIComponent(settings.OWNER_KEY)}\n`);
}

/** Starts the builder from command-line arguments and prints its sign-in link, or exits with the reason. */
export async function start(args: string[], overrides: Record<string, string> = {}, dataDir = ".data"): Promise<void> {
  try {
    await run(args, overrides, dataDir);
  } catch (error) {
    console.error(messageOf(error));
    process.exit(1);
  }
}
