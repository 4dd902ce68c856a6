import { sha256Hex } from "../../lib/digest.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Sql } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";
import { send } from "./http.ts";

const MAX_SERVER_FILES_BYTES = 500_000;

/** Verified files, by their digest. */
const cache = storedValue<{ version: 1; texts: Record<string, string> }>("lakebed_sdk");

async function download(url: string): Promise<Uint8Array> {
  const { ok, status, bytes } = await send(url, { redirect: "follow" });
  if (!ok) throw new ApiError("refused", `Not deployed: ${url}, a file of Lakebed's SDK, answered ${status}`);
  return bytes;
}

async function downloadPinned(url: string, digest: string): Promise<string> {
  const bytes = await download(url);
  const found = sha256Hex(bytes);
  if (found === digest) return new TextDecoder().decode(bytes);
  throw new ApiError(
    "refused",
    `Not deployed: ${url} is not the pinned file. Its SHA-256 is ${found}, and the LAKEBED_PINS setting expects ${digest}`,
  );
}

/** Lakebed's own `lakebed/server`, by path under `dist/`. Its hosted runtime needs a hook that only these files have. */
export async function serverSdk(sql: Sql, settings: Settings): Promise<Map<string, string>> {
  const { lakebed, files } = settings.LAKEBED_PINS;
  const cached = (await cache.get(sql))?.texts ?? {};
  const texts: Record<string, string> = {};
  const sdk = new Map<string, string>();
  for (const [path, digest] of Object.entries(files)) {
    const url = `${settings.LAKEBED_SERVER_CDN}/lakebed@${lakebed}/dist/${path}`;
    texts[digest] = cached[digest] ?? (await downloadPinned(url, digest));
    sdk.set(path, texts[digest]);
  }
  if (Buffer.byteLength(JSON.stringify(texts)) > MAX_SERVER_FILES_BYTES)
    throw new ApiError("too_large", `The files of LAKEBED_PINS hold more than ${MAX_SERVER_FILES_BYTES} bytes`);
  await cache.set(sql, { version: 1, texts });
  return sdk;
}

/** Where a browser gets a bare import. `deps` has Lakebed's client import these same Preact files, so there is one copy. */
export function clientUrl(specifier: string, { LAKEBED_CLIENT_CDN: cdn, LAKEBED_PINS: pins }: Settings): string {
  if (specifier === "lakebed/client") return `${cdn}/lakebed@${pins.lakebed}/dist/client.js?deps=preact@${pins.preact}`;
  return `${cdn}/preact@${pins.preact}/es2022/${specifier.replace(/^preact\//, "")}.mjs`;
}

/** A page whose import is missing stays blank, which no request to the app itself would show. */
export async function checkClientUrls(urls: string[]): Promise<void> {
  await Promise.all(urls.map(download));
}
