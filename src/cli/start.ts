import { mkdirSync } from "node:fs";
import { parseArgs } from "node:util";
import * as z from "zod";
import { randomId } from "../protocol/digest.ts";
import { readSettings } from "../protocol/settings.ts";
import { dataDirOf, localKeyFile, readKey, runProgram, settingsFromMachine, signInLink, writeKey } from "./machine.ts";
import { serve } from "./serve.ts";

const USAGE = `Options:
  --port N    The port on 127.0.0.1 (default 8787; 0 takes any free one)
  --data DIR  Where projects and the owner key are kept (default .data)`;

const Port = z.coerce.number().int().min(0).max(65535);

function keptOwnerKey(dataDir: string): string {
  const kept = readKey(localKeyFile(dataDir));
  if (kept) return kept;
  const key = randomId(24);
  writeKey(localKeyFile(dataDir), key);
  return key;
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

  const dataDir = dataDirOf(values.data, defaultDataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const settings = { ...settingsFromMachine(), ...overrides };
  settings.OWNER_KEY ??= keptOwnerKey(dataDir);
  readSettings(settings);

  const { origin } = await serve({ port: port.data, dataDir, settings });
  console.log(`\nCapsule Builder is running, with its data in ${dataDir}`);
  console.log(`Open this link to sign in:\n\n  ${signInLink(origin, settings.OWNER_KEY)}\n`);
}

/** Starts the builder from command-line arguments and prints its sign-in link, or exits with the reason. */
export function start(args: string[], overrides: Record<string, string> = {}, dataDir = ".data"): Promise<void> {
  return runProgram(() => run(args, overrides, dataDir));
}
