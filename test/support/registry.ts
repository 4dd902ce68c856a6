import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { serveLoopback } from "./loopback.ts";

export interface MadeUpPackage {
  name: string;
  version?: string;
  files?: Record<string, string | Uint8Array>;
  /** Entries of its tarball, as they are. */
  entries?: Parameters<typeof packTar>[0];
  /** Where its archive ends, for one that was published cut short. */
  cutAt?: number;
  /** What the registry says of the tarball, in place of the truth. */
  dist?: Record<string, unknown>;
  /** The rest of its package.json. */
  [field: string]: unknown;
}

/** A strict stand-in for an npm registry, under a path as mirrors are. The version published last is `latest`. */
export async function startRegistry(...packages: MadeUpPackage[]) {
  const versions = new Map<string, Map<string, object>>();
  const tarballs = new Map<string, Uint8Array>();
  const faults: unknown[] = [];
  const state = { isDown: false, requests: [] as string[] };

  const { origin, stop } = await serveLoopback((request) => {
    const { pathname } = new URL(request.url);
    state.requests.push(pathname);
    if (state.isDown) return new Response(null, { status: 503 });
    if (request.method !== "GET" || !pathname.startsWith("/npm/")) throw new Error(`${request.method} ${pathname}`);
    const tarball = tarballs.get(pathname);
    if (tarball) return new Response(new Uint8Array(tarball), { headers: { "content-length": `${tarball.length}` } });
    const [name = "", version, ...rest] = pathname.split("/").slice(2).map(decodeURIComponent);
    const all = rest.length === 0 ? versions.get(name) : undefined;
    const latest = [...(all?.keys() ?? [])].at(-1) ?? "";
    const whole = all && { name, "dist-tags": { latest }, versions: Object.fromEntries(all) };
    const found = version ? all?.get(version === "latest" ? latest : version) : whole;
    return Response.json(found ?? { error: "Not found" }, { status: found ? 200 : 404 });
  }, faults);

  async function publish(...more: MadeUpPackage[]): Promise<void> {
    for (const { name, version = "1.0.0", files = { "index.js": "" }, entries = [], cutAt, dist, ...fields } of more) {
      const manifest = { name, version, ...fields };
      const own = Object.entries({ "package.json": JSON.stringify(manifest), ...files }).map(([path, content]) => {
        const body = Buffer.from(content);
        return { header: { name: `package/${path}`, size: body.length, mtime: new Date(0) }, body };
      });
      const tarball = gzipSync((await packTar([...own, ...entries])).subarray(0, cutAt));
      const path = `/npm/${name}/-/${name.replace(/.*\//, "")}-${version}.tgz`;
      const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
      tarballs.set(path, tarball);
      const published = { ...manifest, dist: { tarball: origin + path, integrity, ...dist } };
      versions.set(name, (versions.get(name) ?? new Map()).set(version, published));
    }
  }

  await publish(...packages);
  return Object.assign(state, { url: `${origin}/npm/`, publish, faults, stop });
}
