// Checks a deploy request as Lakebed is documented to, and more strictly. It uses none of the product's code.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { runInNewContext } from "node:vm";
import { transformSync } from "esbuild";
import * as z from "zod";

const REFUSED_CODE =
  /\b(?:eval|Function|import|while|setTimeout|setInterval)\s*\(|\bfor\s*\(\s*;|\b(?:process|globalThis)\b|from\s+["']node:/;

const hash = (data: string | Buffer) => `sha256:${createHash("sha256").update(data).digest("hex")}`;

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

const exactly = z.strictObject;
const Hash = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const Name = z.string().regex(/^[A-Za-z][A-Za-z0-9_]*$/);
const op = z.literal("source");
const Handlers = z.record(z.string(), exactly({ op }));
const Field = exactly({
  kind: z.enum(["string", "boolean", "number", "id", "userId"]),
  defaultValue: z.union([z.string(), z.number(), z.boolean()]).optional(),
  optional: z.literal(true).optional(),
  refTable: Name.optional(),
});
const Table = exactly({
  kind: z.literal("table"),
  fields: z.record(Name, Field),
  indexes: z.array(exactly({ name: Name, fields: z.array(Name).min(1) })),
});

const Artifact = exactly({
  format: z.literal("lakebed.capsule.artifact.v2"),
  name: z.string(),
  deployTarget: z.enum(["anonymous-source", "claimed-source"]),
  createdWith: exactly({ compiler: z.literal("0.1.0"), lakebed: z.string() }),
  database: exactly({ apiVersion: z.literal(1), indexCodecVersion: z.literal(1), schemaHash: Hash }),
  limits: exactly({
    maxRowsReturned: z.literal(1000),
    maxValueBytes: z.literal(65536),
    maxIndexKeyBytes: z.literal(2048),
    maxRowsRead: z.literal(5000),
    maxBytesRead: z.literal(4194304),
    maxDirectGets: z.literal(1000),
    maxScanCalls: z.literal(100),
    maxWrites: z.literal(1000),
  }),
  client: exactly({ bundleHash: Hash, bytes: z.int(), entry: z.literal("/client.js"), styles: z.literal("bundled") }),
  favicon: exactly({
    bodyBase64: z.base64(),
    bytes: z.int().max(65536),
    contentType: z.enum(["image/svg+xml", "image/x-icon"]),
    hash: Hash,
    routePath: z.enum(["/favicon.svg", "/favicon.ico"]),
    sourcePath: z.string(),
  }).optional(),
  server: exactly({
    source: exactly({ bundle: z.base64(), bundleHash: Hash, bytes: z.int(), entry: z.literal("/server.mjs") }),
    schema: z.record(Name, Table),
    queries: Handlers,
    mutations: Handlers,
    actions: Handlers,
    endpoints: z.record(z.string(), exactly({ method: z.string(), op, path: z.string(), readOnly: z.boolean() })),
    auth: exactly({ requireSignIn: z.boolean() }),
    helpers: exactly({}),
    imports: z.tuple([z.literal("lakebed/server")]),
  }),
  source: exactly({ files: z.array(exactly({ bytes: z.int(), hash: Hash, path: z.string() })), snapshotHash: Hash }),
});

const DeployRequest = exactly({
  artifact: Artifact,
  clientBundle: z.base64(),
  clientVersion: z.string(),
  serverEnv: exactly({
    mode: z.literal("replace"),
    values: z.record(z.string().regex(/^(?!LAKEBED_)[A-Za-z_]\w{0,127}$/), z.string().max(16384)),
  }).optional(),
  deleteTables: z.array(exactly({ table: Name, rowCount: z.int() })).optional(),
});

function decoded(base64: string, declared: { bytes: number; bundleHash?: string; hash?: string }): Buffer {
  const bytes = Buffer.from(base64, "base64");
  assert.deepEqual([declared.bytes, declared.bundleHash ?? declared.hash], [bytes.length, hash(bytes)]);
  return bytes;
}

/** Runs a server bundle with no way to import, and with only the globals that hosted handlers are known to have. */
function load(code: string) {
  const module = { exports: {} as { default? } };
  const globals = { module, crypto, TextEncoder, URL, URLSearchParams, AbortSignal };
  runInNewContext(transformSync(code, { format: "cjs" }).code, globals);
  return module.exports.default;
}

function schemaOf(app) {
  const entries = (record, change) => Object.fromEntries(Object.entries(record).map(([key, it]) => [key, change(it)]));
  const field = ({ kind, defaultValue, optionalValue, refTable }) => ({
    kind,
    defaultValue,
    optional: optionalValue,
    refTable,
  });
  return entries(app.schema ?? {}, ({ kind, fields, indexes }) => ({ kind, fields: entries(fields, field), indexes }));
}

/** Throws at the first thing that is wrong. Gives the request, with its bundles decoded and its server loaded. */
export function validate(body: string) {
  assert.ok(Buffer.byteLength(body) <= 2097152, "Request exceeds 2097152 bytes.");
  const request = DeployRequest.parse(JSON.parse(body));
  const { artifact } = request;
  const { server, source, favicon } = artifact;
  assert.ok(Buffer.byteLength(canonical(artifact)) <= 1048576, "Artifact exceeds 1048576 bytes.");
  assert.equal(artifact.database.schemaHash, hash(canonical(server.schema)));
  assert.equal(source.snapshotHash, hash(canonical(source.files)));
  const paths = source.files.map(({ path }) => path);
  assert.deepEqual(paths, paths.toSorted());
  assert.ok(paths.includes("server/index.ts") && paths.includes("client/index.tsx"));
  assert.ok(!paths.some((path) => /^(?:lakebed\.json|\.env\.lakebed\.server|_?_?\.?lakebed\/.*)$/.test(path)));

  const serverCode = decoded(server.source.bundle, server.source).toString();
  const clientCode = decoded(request.clientBundle, artifact.client).toString();
  assert.doesNotMatch(serverCode, REFUSED_CODE);
  if (artifact.deployTarget === "anonymous-source") assert.doesNotMatch(serverCode, /\bfetch\b/);

  const app = load(serverCode);
  assert.equal(typeof app?.__lakebedCreateDb, "function", "The default export is not a capsule.");
  assert.deepEqual([request.clientVersion, artifact.createdWith.lakebed], [app.release, app.release]);
  assert.equal(canonical(server.schema), canonical(schemaOf(app)));
  assert.equal(server.auth.requireSignIn, app.auth?.requireSignIn ?? false);
  for (const kind of ["queries", "mutations", "actions", "endpoints"])
    assert.deepEqual(Object.keys(server[kind]), Object.keys(app[kind] ?? {}));
  return { ...request, app, serverCode, clientCode, icon: favicon && decoded(favicon.bodyBase64, favicon) };
}

export type Upload = ReturnType<typeof validate>;
