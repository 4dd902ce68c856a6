import { posix } from "node:path";
import { bundle } from "../../compiler/bundle.ts";
import { callsCount, mayLackCount } from "../../compiler/deploy-rules.ts";
import { COUNT_MODULE, SEED_KEY_MODULE } from "../../generated/deploy.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { APP_OWNER, authDataOf } from "../../protocol/app.ts";
import { BARE_IMPORTS } from "../../protocol/sdk.ts";
import type { DeployJob } from "../target.ts";
import { cssWithAssets, modulesWithAssets } from "./assets.ts";
import { packClient } from "./packing.ts";
import { clientUrl, serverSdk } from "./sdk.ts";

const SDK_PREFIX = "lakebed/dist/";

const quote = JSON.stringify;

export const needsCount = ({ project, capsule }: DeployJob): boolean =>
  mayLackCount(project.settings().LAKEBED_PINS.lakebed) && capsule.server.modules.some(({ code }) => callsCount(code));

/** With a `seedKey`, whoever holds it can run `seed` as the owner. Only its digest goes into the bundle. */
export async function bundleServer(job: DeployJob, seedKey?: string): Promise<string> {
  const { project, capsule } = job;
  const modules = await modulesWithAssets(job, capsule.server);
  for (const [path, text] of await serverSdk(project.sql, project.settings())) modules.set(SDK_PREFIX + path, text);
  const real = quote(`${SDK_PREFIX}server.js`);
  const server = [`export * from ${real};`, `import { capsule as define } from ${real};`];
  let definition = "definition";
  if (needsCount(job)) {
    modules.set("count", COUNT_MODULE);
    server.push('import { withCount } from "count";');
    definition = `withCount(${definition})`;
  }
  if (seedKey) {
    modules.set("seed-key", SEED_KEY_MODULE);
    server.push('import { withSeedKey } from "seed-key";');
    definition = `withSeedKey(${definition}, ${quote(sha256Hex(seedKey))}, ${quote(authDataOf(APP_OWNER))})`;
  }
  server.push(`export const capsule = (definition) => define(${definition});`);
  modules.set("lakebed/server", server.join("\n"));
  // It holds only types.
  modules.set("lakebed/database", "");
  modules.set("entry", `export { default } from ${quote(capsule.server.entry)};`);
  const resolve = (specifier: string, importer: string) =>
    specifier.startsWith(".") ? posix.join(posix.dirname(importer), specifier) : specifier;
  return (await bundle("entry", modules, resolve)).code;
}

export async function bundleClient(job: DeployJob) {
  const { project, capsule, readContent } = job;
  const settings = project.settings();
  const modules = await modulesWithAssets(job, capsule.client);
  modules.set(
    "styles",
    `document.head.append(Object.assign(document.createElement("style"), { textContent: ${quote(await cssWithAssets(job))} }));`,
  );
  modules.set(
    "entry",
    `import "styles";
import { ErrorBoundary } from "lakebed/client";
import { h, render } from "preact";
import { App } from ${quote(capsule.client.entry)};
render(h(ErrorBoundary, null, h(App)), document.getElementById("app"));`,
  );
  const urlOf = (specifier: string) =>
    BARE_IMPORTS.client.includes(specifier) ? clientUrl(specifier, settings) : undefined;
  const { chunks = [] } = capsule.client;
  const apart = chunks.map(({ name }) => name);
  const app = await bundle("entry", modules, (specifier) => urlOf(specifier) ?? specifier, apart);
  return chunks.length > 0 ? packClient(app, chunks, readContent, urlOf) : { ...app, weights: [] };
}
