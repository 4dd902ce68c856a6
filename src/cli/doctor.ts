import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { randomId } from "../protocol/digest.ts";
import type { Finding } from "../protocol/doctor.ts";
import { messageOf } from "../protocol/errors.ts";
import { readSettings } from "../protocol/settings.ts";
import { isLoopback } from "../protocol/sites.ts";
import { type Builder, checkBuilder, checkLakebed, wrongSettings } from "./checks.ts";
import {
  builderUrl,
  dataDirOf,
  deployedKeyFile,
  localKeyFile,
  readKey,
  runProgram,
  settingsFromMachine,
} from "./machine.ts";
import { serve } from "./serve.ts";

const USAGE = `Usage: npm run doctor [-- options]

Checks a builder without changing it. With no --url, that is a new one on this machine's settings.
  --url U     A running builder: its address, or its whole sign-in link
  --lakebed   Also make one real, anonymous deploy to Lakebed, from this machine
  --data DIR  Where owner keys are kept (default .data)`;

/** Runs checks on a builder with empty data, which is then thrown away. */
async function onNewBuilder(settings: Record<string, string>, run: (builder: Builder) => Promise<Finding[]>) {
  try {
    readSettings(settings);
  } catch (error) {
    return [wrongSettings(messageOf(error))];
  }
  const key = settings.OWNER_KEY ?? randomId(24);
  const dataDir = mkdtempSync(join(tmpdir(), "capsule-doctor-"));
  const server = await serve({ port: 0, dataDir, settings: { ...settings, OWNER_KEY: key } });
  try {
    return await run({ origin: server.origin, key });
  } finally {
    await server.stop();
    rmSync(dataDir, { recursive: true, force: true });
  }
}

/** A key from this machine's files goes only to the builder that it was made for. */
function runningBuilder({ origin, hash }: URL, dataDir: string): Builder {
  const local = () => settingsFromMachine().OWNER_KEY ?? readKey(localKeyFile(dataDir));
  const key =
    new URLSearchParams(hash.slice(1)).get("key") ||
    process.env.OWNER_KEY ||
    readKey(deployedKeyFile(dataDir, origin)) ||
    (isLoopback(origin) ? local() : undefined);
  return { origin, key };
}

function print(findings: Finding[]): void {
  for (const { name, ok, detail, fix } of findings) {
    const lines = [...detail.split("\n"), ...(fix ? [`Fix: ${fix}`] : [])];
    console.log(`${ok ? "ok  " : "FAIL"}  ${name.padEnd(10)}${lines.join(`\n${" ".repeat(16)}`)}`);
    if (!ok) process.exitCode = 1;
  }
}

await runProgram(async () => {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values } = parseArgs({ options: { url: text, data: text, lakebed: flag, help: flag } });
  if (values.help) return console.log(USAGE);

  const settings = settingsFromMachine();
  if (values.url === undefined) print(await onNewBuilder(settings, checkBuilder));
  else print(await checkBuilder(runningBuilder(builderUrl(values.url), dataDirOf(values.data))));

  // With no token the sample expires by itself, and leaves nothing in anyone's account.
  const { LAKEBED_TOKEN: _, ...anonymous } = settings;
  if (values.lakebed) print(await onNewBuilder(anonymous, async (builder) => [await checkLakebed(builder)]));
});
