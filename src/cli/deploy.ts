import { parseArgs } from "node:util";
import * as z from "zod";
import { randomId } from "../lib/digest.ts";
import { isLoopback } from "../lib/sites.ts";
import { readSettings } from "../protocol/settings.ts";
import { parseAppsDomain, setAppsDomain } from "./apps-domain.ts";
import { type Builder, call } from "./builder.ts";
import { builderUrl, dataDirOf, deployedKeyFile, readKey, runProgram, signInLink, writeKey } from "./machine.ts";
import { mailSettingsToUpload } from "./mail-settings.ts";
import { npmRegistry } from "./npm-registry.ts";
import { retry } from "./retry.ts";
import { hasSecret, measureWorker, putSecret, uploadWorker } from "./wrangler.ts";

const USAGE = `Usage: ./deploy.sh [options]

Deploys the builder to Cloudflare, with wrangler's login, CLOUDFLARE_API_TOKEN or CLOUDFLARE_WORKER_API_TOKEN.
  --apps-domain D  Give each app the address <slug>.D, or with "none" frame them. Later deploys keep it
  --dry-run        Build and report the size. It needs no account, and uploads nothing
  --new-key        Replace the owner key, which signs everyone out
  --url U          The builder's address, when that is not its workers.dev one
  --wait N         Seconds to wait for it to answer (default 120)
  --data DIR       Where a copy of the owner key is kept (default .data)
SMTP_URL, MAIL_FROM and MAIL_PER_DAY in the environment become secrets of the Worker. Later deploys keep them.`;

/** A new address, and a new secret, each take a moment to reach every server. */
async function awaitAnswer(builder: Builder, seconds: number): Promise<void> {
  const failure = await retry(seconds, async () => {
    const ready = await call({ origin: builder.origin }, "GET /ready");
    const answer = ready.ok && builder.key ? await call(builder, "GET /v1/me") : ready;
    return answer.ok ? undefined : answer;
  });
  if (!failure) return;
  const next = failure.status === 401 ? "./deploy.sh --new-key" : `npm run doctor -- --url ${builder.origin}`;
  throw new Error(
    `\nThe upload went through, but ${builder.origin} failed its check: ${failure.problem}\nRun: ${next}`,
  );
}

await runProgram(async () => {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values } = parseArgs({
    options: { "apps-domain": text, "dry-run": flag, "new-key": flag, url: text, wait: text, data: text, help: flag },
  });
  if (values.help) return console.log(USAGE);
  const domain = values["apps-domain"] === undefined ? undefined : parseAppsDomain(values["apps-domain"]);
  if (values["dry-run"])
    return console.log(`Dry run: nothing was uploaded. The Worker's size is ${await measureWorker()}`);

  const wait = z.coerce.number().min(0).default(120).safeParse(values.wait).data;
  if (wait === undefined) throw new Error(`--wait takes a number of seconds, not "${values.wait}".`);
  const givenOrigin = values.url === undefined ? undefined : builderUrl(values.url).origin;
  const givenKey = readSettings({ OWNER_KEY: process.env.OWNER_KEY }).OWNER_KEY;
  const mail = mailSettingsToUpload(process.env);

  const registry = readSettings({ NPM_REGISTRY: process.env.NPM_REGISTRY }).NPM_REGISTRY ?? (await npmRegistry());
  const isReachable = registry && !isLoopback(registry);
  if (!isReachable)
    console.log(
      "npm here has no registry that Cloudflare can reach. Set NPM_REGISTRY, so that apps can have packages.",
    );

  console.log("Uploading the Worker ...");
  const { name, addresses } = await uploadWorker(isReachable ? { NPM_REGISTRY: registry } : {});
  for (const address of addresses) console.log(`Cloudflare serves it at ${address}`);
  const origin = givenOrigin ?? addresses[0];
  if (!origin) throw new Error("The Worker has no workers.dev address. Run this again with its address as --url.");

  const keyFile = deployedKeyFile(dataDirOf(values.data), origin);
  let key = givenKey ?? readKey(keyFile);
  if (values["new-key"] || !(await hasSecret("OWNER_KEY"))) {
    key = givenKey ?? randomId(24);
    await putSecret("OWNER_KEY", key);
    writeKey(keyFile, key);
    console.log(`The owner key is set, and a copy is in ${keyFile}`);
  }

  for (const [setting, value] of Object.entries(mail)) {
    await putSecret(setting, value);
    console.log(`${setting} is set`);
  }

  await awaitAnswer({ origin, key }, wait);
  console.log(`\nCapsule Builder is deployed at ${origin}`);
  if (key) console.log(`Open this link to sign in:\n\n  ${signInLink(origin, key)}\n`);
  else console.log("Its owner key was set earlier, and this machine has no copy. `./deploy.sh --new-key` replaces it.");

  if (domain) await setAppsDomain({ domain, worker: name }, { origin, key }, wait);
});
