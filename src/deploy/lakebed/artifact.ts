import { posix } from "node:path";
import canonicalize from "canonicalize";
import { capsuleFiles, pictureTypeOf } from "../../compiler/layout.ts";
import { sha256Hex } from "../../lib/digest.ts";
import type { DeployJob } from "../target.ts";
import { inlinedAssetsOf } from "./assets.ts";
import { bundleClient, bundleServer } from "./bundles.ts";
import {
  checkSize,
  formatBytes,
  HANDLER_LIMITS,
  MAX_ARTIFACT_BYTES,
  MAX_FAVICON_BYTES,
  MAX_REQUEST_BYTES,
} from "./limits.ts";
import type { Weight } from "./packing.ts";
import { checkClientUrls } from "./sdk.ts";

const UNLISTED = /^(?:lakebed\.json$|\.env\.lakebed\.server$|__lakebed\/|\.git\/)|(?:^|\/)\.DS_Store$/;

export const hashOf = (data: string | Uint8Array): string => `sha256:${sha256Hex(data)}`;
const canonical = (value: object) => canonicalize(value) ?? "";
const base64 = (text: string) => Buffer.from(text).toString("base64");
const described = (code: string) => ({ bundleHash: hashOf(code), bytes: Buffer.byteLength(code) });

const mapValues = <From, To>(record: Record<string, From>, change: (value: From) => To) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));

interface UploadOptions {
  /** Whether the deploy has an owner. */
  claimed: boolean;
  seedKey?: string;
  serverEnv?: Record<string, string>;
  deleteTables: { table: string; rowCount: number }[];
}

interface Assembled {
  /** The request's JSON. */
  body: string;
  clientHash: string;
  notes: string[];
}

async function faviconOf({ source, capsule, manifest }: DeployJob, notes: string[]) {
  const has = (path: string) => source.files.has(capsule.root + path);
  const sourcePath = manifest.favicon ? posix.join(".", manifest.favicon) : ["favicon.svg", "favicon.ico"].find(has);
  if (!sourcePath) return undefined;
  const extension = posix.extname(sourcePath).toLowerCase();
  if (!has(sourcePath) || ![".svg", ".ico"].includes(extension)) {
    notes.push(`The favicon was left out: ${sourcePath} is not an .svg or .ico file of the capsule.`);
    return undefined;
  }
  const body = await source.read(capsule.root + sourcePath);
  checkSize(`the favicon ${sourcePath}`, body.length, MAX_FAVICON_BYTES);
  return {
    bodyBase64: Buffer.from(body).toString("base64"),
    bytes: body.length,
    contentType: pictureTypeOf(sourcePath),
    hash: hashOf(body),
    routePath: `/favicon${extension}`,
    sourcePath,
  };
}

function sourceListOf({ source, capsule: { root } }: DeployJob) {
  const paths = new Set(capsuleFiles(source, root));
  const files = [...source.files]
    .filter(([path]) => paths.has(path) && !UNLISTED.test(path.slice(root.length)))
    .map(([path, { hash, size }]) => ({ bytes: size, hash: `sha256:${hash}`, path: path.slice(root.length) }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return { files, snapshotHash: hashOf(canonical(files)) };
}

/** Says what to shrink, should the whole not fit. */
function adviceOn(assets: Weight[], packages: Weight[] = []): string {
  const largest = [...assets, ...packages].sort((a, b) => b.bytes - a.bytes).slice(0, 3);
  if (largest.length === 0) return "Make the app smaller, or use built-in hosting";
  const what = packages.length > 0 ? "Compressed packages, pictures and fonts" : "Pictures and fonts";
  const named = largest.map(({ what, bytes }) => `${what} (${formatBytes(bytes)})`);
  return `${what} travel inside the code, at 1.8 times their size. Shrink or remove ${named.join(", ")}, or use built-in hosting`;
}

/** Refuses assets that could never fit before any is read. */
function checkAssets({ capsule }: DeployJob): Weight[] {
  const assets = [...new Set(inlinedAssetsOf(capsule))].map(({ path, size }) => ({
    what: capsule.root + path,
    bytes: size,
  }));
  const total = assets.reduce((sum, { bytes }) => sum + bytes, 0);
  checkSize("the set of imported fonts and pictures", total, MAX_REQUEST_BYTES, adviceOn(assets));
  return assets;
}

function notesOnPublic({ source, capsule: { root } }: DeployJob): string[] {
  const paths = capsuleFiles(source, root)
    .map((path) => path.slice(root.length))
    .filter((path) => path.startsWith("public/"));
  if (paths.length === 0) return [];
  const named = paths.slice(0, 3).join(", ") + (paths.length > 3 ? ` and ${paths.length - 3} more` : "");
  return [
    `Lakebed serves no public/ folder, so links to these files do not work there: ${named}. Move a picture or a font to assets/ and import it, or use built-in hosting.`,
  ];
}

/** Assembles a deploy request around artifact v2, and refuses one that is past Lakebed's sizes. */
export async function assembleUpload(job: DeployJob, options: UploadOptions): Promise<Assembled> {
  const { name, schema, queries, mutations, actions, endpoints, requireSignIn } = job.manifest;
  const version = job.project.settings().LAKEBED_PINS.lakebed;
  const notes = notesOnPublic(job);
  const assets = checkAssets(job);
  const server = await bundleServer(job, options.seedKey);
  const client = await bundleClient(job);
  const asSource = () => ({ op: "source" });
  const artifact = {
    format: "lakebed.capsule.artifact.v2",
    name,
    deployTarget: options.claimed ? "claimed-source" : "anonymous-source",
    createdWith: { compiler: "0.1.0", lakebed: version },
    database: { apiVersion: 1, indexCodecVersion: 1, schemaHash: hashOf(canonical(schema)) },
    limits: HANDLER_LIMITS,
    client: { ...described(client.code), entry: "/client.js", styles: "bundled" },
    favicon: await faviconOf(job, notes),
    server: {
      source: { bundle: base64(server), ...described(server), entry: "/server.mjs" },
      schema,
      queries: mapValues(queries, asSource),
      mutations: mapValues(mutations, asSource),
      actions: mapValues(actions, asSource),
      endpoints: mapValues(endpoints, (route) => ({ ...route, ...asSource() })),
      auth: { requireSignIn },
      helpers: {},
      imports: ["lakebed/server"],
    },
    source: sourceListOf(job),
  };
  checkSize(
    "the artifact (the encoded server, the favicon and the list of files)",
    Buffer.byteLength(canonical(artifact)),
    MAX_ARTIFACT_BYTES,
    "Move data out of the server's code, or use built-in hosting",
  );
  const body = JSON.stringify({
    artifact,
    clientBundle: base64(client.code),
    clientVersion: version,
    serverEnv: options.serverEnv && { mode: "replace", values: options.serverEnv },
    deleteTables: options.deleteTables.length > 0 ? options.deleteTables : undefined,
  });
  checkSize("the upload", Buffer.byteLength(body), MAX_REQUEST_BYTES, adviceOn(assets, client.weights));
  await checkClientUrls(client.imports);
  return { body, clientHash: artifact.client.bundleHash, notes };
}
