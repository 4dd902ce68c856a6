import { JSONParser } from "@streamparser/json";
import greater from "semver/functions/gt.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import * as z from "zod";
import { readCapped, tooLarge } from "../http/streams.ts";
import { clock } from "../lib/clock.ts";
import { Pace } from "../lib/pace.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { MAX_JSON_BODY_BYTES } from "../protocol/limits.ts";
import type { PackageId } from "../protocol/packages.ts";
import { MAX_METADATA_BYTES } from "./limits.ts";
import { fits, isTag, type Wanted } from "./specs.ts";

const TIMEOUT_MS = 90_000;
const RETRY_MS = 300;
const SHORT_FORM = "application/vnd.npm.install-v1+json, application/json;q=0.8";
const MS_PER_BYTE = 3e-5;

const loose = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const Ranges = z.record(z.string(), z.string()).optional();

/** One version of a package, as the registry describes it. */
const Published = z.object({
  dependencies: Ranges,
  optionalDependencies: Ranges,
  peerDependencies: Ranges,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).optional(),
  version: z.string().refine(valid),
  description: loose(z.string()),
  license: loose(z.string()),
  deprecated: loose(z.string()),
  os: loose(z.array(z.string())),
  cpu: loose(z.array(z.string())),
  libc: loose(z.array(z.string())),
  engines: loose(z.record(z.string(), z.string())),
  scripts: loose(z.record(z.string(), z.string())),
  hasInstallScript: loose(z.boolean()),
  bin: loose(z.record(z.string(), z.string())),
  dist: z.object({
    tarball: z.string(),
    integrity: loose(z.string()),
    shasum: loose(z.string()),
    unpackedSize: loose(z.number()),
  }),
});
export type Published = z.infer<typeof Published>;

export const integrityOf = ({ dist }: Published): string =>
  dist.integrity ?? `sha1-${Buffer.from(dist.shasum ?? "", "hex").toString("base64")}`;

export const registryFailure = (name: string, cause: string): ApiError =>
  new ApiError("busy", `The package registry ${cause} when asked for ${name}. Try again in a while`);

/** An npm registry that needs no login. */
export class Registry {
  readonly #url: string;
  readonly #signal: AbortSignal | undefined;
  /** Many ranges of one name start with the same question. */
  readonly #versions = new Map<string, Promise<Published | undefined>>();

  constructor(url: string | undefined, signal?: AbortSignal) {
    if (!url) throw new ApiError("refused", "This builder has no package registry. Its owner sets NPM_REGISTRY");
    this.#url = url.replace(/\/*$/, "/");
    this.#signal = signal;
  }

  /** The version that npm would choose: `latest` if it fits, and else the highest that fits all the ranges. */
  async pick({ name, range }: Wanted, also: string[] = []): Promise<Published> {
    const ranges = [range, ...also];
    const tag = isTag(range) ? range : undefined;
    try {
      // One version is a thousandth of the list of all, and it is usually the one.
      const one = await this.#version(name, tag ?? valid(range) ?? "latest");
      return one && ranges.every((each) => fits(one.version, each)) ? one : await this.#search(name, ranges, tag);
    } catch (error) {
      this.#signal?.throwIfAborted();
      throw isApiError(error) ? error : registryFailure(name, "gave an answer that cannot be read");
    }
  }

  /** A lock file holds no address, so the usual one is tried before the registry is asked for it. */
  async tarball({ name, version }: PackageId): Promise<Response> {
    const response =
      (await this.#get(name, `${this.#url}${name}/-/${name.replace(/.*\//, "")}-${version}.tgz`)) ??
      (await this.#get(name, (await this.pick({ name, range: version })).dist.tarball));
    if (!response) throw new ApiError("not_found", `The package registry has no download of ${name}@${version}`);
    return response;
  }

  #addressOf(name: string): string {
    return this.#url + name.replace("/", "%2f");
  }

  /** Unset where the registry lacks it, or cannot give one version alone. */
  #version(name: string, version: string): Promise<Published | undefined> {
    const asking = this.#versions.get(`${name}@${version}`) ?? this.#fetchVersion(name, version);
    this.#versions.set(`${name}@${version}`, asking);
    return asking;
  }

  async #fetchVersion(name: string, version: string): Promise<Published | undefined> {
    const response = await this.#get(name, `${this.#addressOf(name)}/${version}`, "application/json", [400, 404, 405]);
    const bytes = response && (await readCapped(response, MAX_JSON_BODY_BYTES, `The description of ${name}`));
    return bytes && Published.safeParse(JSON.parse(new TextDecoder().decode(bytes))).data;
  }

  /** The list of all versions can be tens of megabytes, so only the best so far is held. */
  async #search(name: string, ranges: string[], tag?: string): Promise<Published> {
    const response = await this.#get(name, this.#addressOf(name), SHORT_FORM);
    if (!response) throw new ApiError("not_found", `The package registry has no "${name}". Check its spelling`);
    const parser = new JSONParser({ paths: ["$.dist-tags.*", "$.versions.*"], keepStack: false });
    const tags = new Map<unknown, unknown>();
    let best: Published | undefined;
    parser.onValue = ({ key, value }) => {
      if (typeof value === "string") return void tags.set(key, value);
      const version = String(key);
      const isLatest = (each: string) => each === tags.get("latest");
      if (tag || !ranges.every((range) => satisfies(version, range, { loose: true }))) return;
      if (!best || isLatest(version) || (!isLatest(best.version) && greater(version, best.version)))
        best = Published.safeParse(value).data ?? best;
    };
    const pace = new Pace(this.#signal);
    let size = 0;
    for await (const bytes of response.body ?? []) {
      size += bytes.length;
      if (size > MAX_METADATA_BYTES) throw tooLarge(`The list of versions of ${name}`, MAX_METADATA_BYTES);
      parser.write(bytes);
      await pace.spend(bytes.length * MS_PER_BYTE);
    }
    const tagged = tag && valid(String(tags.get(tag)));
    if (tagged) return this.#search(name, [tagged]);
    if (best) return best;
    const latest = tags.has("latest") ? ` The latest is ${tags.get("latest")}` : "";
    throw new ApiError("not_found", `No version of ${name} fits ${ranges.join(" and ")}.${latest}`);
  }

  async #get(
    name: string,
    url: string,
    accept = "*/*",
    absent = [404],
    isLastTry = false,
  ): Promise<Response | undefined> {
    const signal = AbortSignal.any([clock.timeout(TIMEOUT_MS), ...(this.#signal ? [this.#signal] : [])]);
    const response = await fetch(url, { headers: { accept }, signal }).catch(() => undefined);
    this.#signal?.throwIfAborted();
    if (response?.ok) return response;
    await response?.body?.cancel();
    const status = response?.status ?? 0;
    if (absent.includes(status)) return undefined;
    if (status === 401 || status === 403)
      throw new ApiError(
        "forbidden",
        `The package registry refuses to give ${name} (${status}). The builder has no login there`,
      );
    if (isLastTry || signal.aborted) throw registryFailure(name, response ? `answered ${status}` : "did not answer");
    await clock.wait(RETRY_MS, this.#signal);
    return this.#get(name, url, accept, absent, true);
  }
}
