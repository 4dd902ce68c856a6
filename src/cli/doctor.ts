import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { randomId } from "../lib/digest.ts";
import { isLoopback } from "../lib/sites.ts";
import type { Finding } from "../protocol/doctor.ts";
import { messageOf } from "../protocol/errors.ts";
import { readSettings } from "../protocol/settings.ts";
import type { Builder } from "./builder.ts";
import { checkBuilder, checkLakebed, wrongSettings } from "./checks.ts";
import { fullDisk } from "./disk.ts";
import { builderUrl, dataDirOf, LOCAL_APPS_DOMAIN, runningBuilder, settingsFromMachine } from "./machine.ts";
import { serve } from "./serve.ts";

const USAGE = `Usage: capsule-builder doctor [options]

Checks a builder without changing it. With no --url, that is a new one on this machine's settings.
  --url U     A running builder: its address, or its whole sign-in link
  --lakebed   Also make one real, anonymous deploy to Lakebed, from this machine
  --data DIR  Where owner keys are kept (default: as for start)
  --json      Print the findings as JSON`;

/** Runs checks on a builder with empty data, which is then thrown away. */
async function onNewBuilder(settings: Record<string, string>, run: (builder: Builder) => Promise<Finding[]>) {
  try {
    readSettings(settings);
  } catch (error) {
    return [wrongSettings(messageOf(error))];
  }
  const noRoom = fullDisk(tmpdir());
  if (noRoom) return [noRoom];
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

function print(findings: Finding[]): void {
  for (const { name, ok, detail, fix } of findings) {
    const lines = [...detail.split("\n"), ...(fix ? [`Fix: ${fix}`] : [])];
    console.log(`${ok ? "ok  " : "FAIL"}  ${name.padEnd(10)}${lines.join(`\n${" ".repeat(16)}`)}`);
  }
}

export async function doctor(args: string[]): Promise<void> {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values } = parseArgs({ args, options: { url: text, data: text, lakebed: flag, json: flag, help: flag } });
  if (values.help) return console.log(USAGE);

  const dataDir = dataDirOf(values.data);
  const settings = settingsFromMachine(dataDir);
  const noRoom = (values.url === undefined || isLoopback(builderUrl(values.url).origin)) && fullDisk(dataDir);
  const findings = noRoom
    ? [noRoom]
    : await (values.url === undefined
        ? onNewBuilder({ APPS_DOMAIN: LOCAL_APPS_DOMAIN, ...settings }, checkBuilder)
        : checkBuilder(runningBuilder(builderUrl(values.url), dataDir)));

  // With no token the sample expires by itself, and leaves nothing in anyone's account.
  const { LAKEBED_TOKEN: _, ...anonymous } = settings;
  if (values.lakebed)
    findings.push(...(await onNewBuilder(anonymous, async (builder) => [await checkLakebed(builder)])));

  const ok = findings.every((finding) => finding.ok);
  process.exitCode = ok ? 0 : 1;
  if (values.json) console.log(JSON.stringify({ ok, findings }));
  else print(findings);
}
