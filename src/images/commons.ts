import * as z from "zod";
import { readCapped } from "../http/streams.ts";
import { clock } from "../lib/clock.ts";
import { RASTER_TYPES, rasterTypeOf } from "../lib/raster.ts";
import { isLoopback } from "../lib/sites.ts";
import { clip } from "../lib/words.ts";
import { ApiError, isApiError, messageOf } from "../protocol/errors.ts";

const API_ORIGIN = "https://commons.wikimedia.org";
const FILE_ORIGINS = ["https://upload.wikimedia.org", "https://thumb.wikimedia.org"];
const MAX_PICTURE_BYTES = 3_000_000;
const MAX_REPLY_BYTES = 2_000_000;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 20_000;
/** One of the widths at which Commons keeps thumbnails. */
const WIDTH = 1280;

/** Public domain, CC0, CC BY and CC BY-SA. Others forbid commerce or changes, or need their whole text shipped. */
const OPEN_LICENCE = /^(?:public domain|pd|cc0(?: 1\.0)?|cc by(?:-sa)? \d\.\d(?: [a-z]{2,3})?)$/i;

const Field = z.object({ value: z.coerce.string() }).optional();
const Page = z.object({
  pageid: z.number(),
  title: z.string(),
  index: z.number().default(0),
  imageinfo: z.tuple([
    z.object({
      url: z.string(),
      thumburl: z.string().optional(),
      descriptionurl: z.string(),
      mime: z.string(),
      width: z.number(),
      height: z.number(),
      extmetadata: z.object({ LicenseShortName: Field, LicenseUrl: Field, Artist: Field, NonFree: Field }),
    }),
  ]),
});
const Reply = z.object({
  error: z.object({ info: z.string() }).optional(),
  query: z.object({ pages: z.array(z.unknown()) }).optional(),
});

/** What an app needs in order to credit a picture. */
export interface Credit {
  title: string;
  author: string;
  licence: string;
  licenceUrl: string;
  source: string;
}

export interface Picture {
  id: number;
  width: number;
  height: number;
  url: string;
  credit: Credit;
}

const ENTITIES: Record<string, string> = { amp: "&", quot: '"', "#039": "'", "#39": "'", nbsp: " " };

/** Anyone can write these fields, and they are HTML. */
function plainText(html = ""): string {
  const text = html
    .slice(0, 5000)
    .replace(/<[^>]*>/g, "")
    .replace(/&(#?\w+);/g, (entity, name) => ENTITIES[name] ?? entity);
  return clip(text.replace(/\s+/g, " ").trim(), 200).toWellFormed();
}

const webAddress = (url = "") => (/^https?:\/\/\S{1,1000}$/.test(url) ? url : "");

function usablePicture({ pageid, title, imageinfo: [info] }: z.infer<typeof Page>): Picture | undefined {
  const { LicenseShortName, LicenseUrl, Artist, NonFree } = info.extmetadata;
  const licence = plainText(LicenseShortName?.value);
  if (!OPEN_LICENCE.test(licence) || NonFree?.value === "true" || !RASTER_TYPES.includes(info.mime)) return undefined;
  const credit = {
    title: plainText(title.replace(/^File:/, "")),
    author: plainText(Artist?.value) || "Unknown author",
    licence,
    licenceUrl: webAddress(LicenseUrl?.value),
    source: webAddress(info.descriptionurl),
  };
  return { id: pageid, width: info.width, height: info.height, url: info.thumburl ?? info.url, credit };
}

/** Wikimedia gives its lowest rate limit to a client that names no way to reach its operator. Loopback is none. */
const userAgentOf = (site?: string) => `capsule-builder/0.1 (${site && !isLoopback(site) ? site : "app builder"})`;

function failureOf({ status, headers }: Response): Error {
  if (status !== 429) return new ApiError("refused", `Wikimedia Commons answered ${status}`);
  const seconds = Number(headers.get("retry-after"));
  return new ApiError(
    "rate_limited",
    `Wikimedia's rate limit is reached. Try again ${seconds > 0 ? `in ${seconds} s` : "later"}`,
  );
}

/**
 * Wikimedia Commons. Given an `origin`, it is asked there, and files are taken from there alone. `site` is this builder's
 * own address.
 */
export class Commons {
  readonly #apiOrigin: string;
  readonly #origins: string[];
  readonly #signal: AbortSignal | undefined;
  readonly #userAgent: string;

  constructor(origin: string | undefined, signal?: AbortSignal, site?: string) {
    this.#apiOrigin = new URL(origin ?? API_ORIGIN).origin;
    this.#origins = [this.#apiOrigin, ...(origin ? [] : FILE_ORIGINS)];
    this.#signal = signal;
    this.#userAgent = userAgentOf(site);
  }

  #get(address: string, maxBytes: number, what: string): Promise<Uint8Array> {
    return this.#follow(address, maxBytes, what).catch((error) => {
      throw isApiError(error)
        ? error
        : new ApiError("refused", `Wikimedia Commons gave no answer: ${messageOf(error)}`);
    });
  }

  async #follow(address: string, maxBytes: number, what: string): Promise<Uint8Array> {
    const signal = AbortSignal.any([clock.timeout(TIMEOUT_MS), ...(this.#signal ? [this.#signal] : [])]);
    let url = new URL(address, this.#apiOrigin);
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      if (!this.#origins.includes(url.origin))
        throw new ApiError("refused", `${url.origin} is not one of Wikimedia's HTTPS hosts`);
      const response = await fetch(url, { redirect: "manual", signal, headers: { "user-agent": this.#userAgent } });
      if (response.ok) return readCapped(response, maxBytes, what);
      await response.body?.cancel();
      const location = response.headers.get("location");
      if (!location) throw failureOf(response);
      url = new URL(location, url);
    }
    throw new ApiError("refused", "Wikimedia Commons redirected too often");
  }

  async #query(selection: Record<string, string>): Promise<Picture[]> {
    const query = new URLSearchParams({
      action: "query",
      format: "json",
      formatversion: "2",
      prop: "imageinfo",
      iiprop: "url|size|mime|extmetadata",
      iiurlwidth: String(WIDTH),
      iiextmetadatafilter: "LicenseShortName|LicenseUrl|Artist|NonFree",
      ...selection,
    });
    const bytes = await this.#get(`/w/api.php?${query}`, MAX_REPLY_BYTES, "A reply from Commons");
    const reply = Reply.safeParse(await new Response(bytes).json().catch(() => undefined)).data;
    if (!reply || reply.error)
      throw new ApiError(
        "refused",
        `Wikimedia Commons answered: ${plainText(reply?.error?.info ?? "something other than its API's JSON")}`,
      );
    const pages = (reply.query?.pages ?? []).flatMap((page) => Page.safeParse(page).data ?? []);
    return pages.sort((a, b) => a.index - b.index).flatMap((page) => usablePicture(page) ?? []);
  }

  search(words: string): Promise<Picture[]> {
    return this.#query({
      generator: "search",
      gsrnamespace: "6",
      gsrlimit: "30",
      gsrsearch: `${words} filetype:bitmap`,
    });
  }

  /** `reference` is a page's id, or its title with `File:` in front. */
  async download(reference: string): Promise<{ bytes: Uint8Array; credit: Credit }> {
    if (!/^(?:\d+|File:[^|]+)$/.test(reference))
      throw new ApiError("bad_request", "name a picture by the id that images search gave, or as File:<title>");
    const [picture] = await this.#query(reference.startsWith("File:") ? { titles: reference } : { pageids: reference });
    if (!picture)
      throw new ApiError("not_found", `${reference} is not a PNG, JPEG, WebP or GIF on Commons under an open licence`);
    const bytes = await this.#get(picture.url, MAX_PICTURE_BYTES, "A picture");
    if (!rasterTypeOf(bytes))
      throw new ApiError("refused", "what Commons sent is not a PNG, JPEG, WebP or GIF picture");
    return { bytes, credit: picture.credit };
  }
}
