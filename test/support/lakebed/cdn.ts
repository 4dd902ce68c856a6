import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { serveLoopback } from "../loopback.ts";

const RELEASES = ["0.0.39", "0.0.41"];
const SERVER_FILES = ["server.js", "database/query.js", "database/schema.js"];
const PREACT = "10.28.0";
const PREACT_FILES = ["preact", "hooks", "jsx-runtime", "compat"];

const sdkFile = (path: string, release: string) =>
  readFileSync(new URL(`sdk/${path}`, import.meta.url), "utf8").replace("RELEASE", release);

/** As on esm.sh, a bare import becomes a URL. Another `version` gives another copy of Preact. */
const linked = (code: string, version: string) =>
  code.replace(/(from ?|import ?)"preact(?:\/([\w-]+))?"/g, (_, word, file = "preact") => {
    return `${word}"/esm/preact@${version}/es2022/${file}.mjs"`;
  });

/** The LAKEBED_PINS setting for one of the stand-in's releases. */
export function pinsOf(release: string): string {
  const digest = (path: string) => createHash("sha256").update(sdkFile(path, release)).digest("hex");
  const files = Object.fromEntries(SERVER_FILES.map((path) => [path, digest(path)]));
  return JSON.stringify({ lakebed: release, preact: PREACT, files });
}

function fileAt({ pathname, searchParams }: URL): string | undefined {
  const [, host, name, version, path] = /^\/(npm|esm)\/(\w+)@([\d.]+)\/(.+)$/.exec(pathname) ?? [];
  if (name === "lakebed" && RELEASES.includes(version)) {
    const file = path.replace(/^dist\//, "");
    if (host === "npm" && path !== file && SERVER_FILES.includes(file)) return sdkFile(file, version);
    const preact = searchParams.get("deps")?.replace("preact@", "") ?? "11.0.0";
    if (host === "esm" && path === "dist/client.js") return linked(sdkFile(file, version), preact);
  }
  const file = PREACT_FILES.find((known) => path === `es2022/${known}.mjs`);
  if (host !== "esm" || name !== "preact" || !file) return undefined;
  const specifier = file === "preact" ? "capsule-preact" : `capsule-preact/${file}`;
  return linked(readFileSync(fileURLToPath(import.meta.resolve(specifier)), "utf8"), version);
}

/** jsDelivr under /npm and esm.sh under /esm. */
export async function startCdn(faults: unknown[]) {
  const requests: string[] = [];
  /** By the end of a path: other text to serve, or `null` for 404. */
  const overrides = new Map<string, string | null>();
  const { origin, stop } = await serveLoopback((request) => {
    const url = new URL(request.url);
    requests.push(url.pathname + url.search);
    if (request.headers.has("authorization")) throw new Error("A token was sent to the CDN");
    const override = [...overrides].find(([end]) => url.pathname.endsWith(end));
    const code = override ? override[1] : fileAt(url);
    if (!code) return new Response("Not found", { status: 404 });
    return new Response(code, { headers: { "content-type": "text/javascript", "access-control-allow-origin": "*" } });
  }, faults);
  return { origin, requests, overrides, stop };
}
