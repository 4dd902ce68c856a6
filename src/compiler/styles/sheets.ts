// Reads style sheets, the app's and its packages', and makes the files that they name into assets.
import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { sha256Hex } from "../../lib/digest.ts";
import { droppable, MIB } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { type Asset, assetUrlOf, PUBLIC_FOLDER, type SourceTree } from "../../protocol/capsule.ts";
import { ApiError, isApiError } from "../../protocol/errors.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { assetAt, contentTypeOf } from "../assets.ts";
import { isPathImport, resolveImport } from "../layout.ts";
import { type PackageFile, readPackageText, resolvePackageImport } from "../packages/resolve.ts";
import { positionAt, readText, SourceError } from "../text.ts";

/** A file of the app's by its path under /app, or with `location` a file of that package. */
export interface Place {
  path: string;
  location?: string;
}

export interface Sheet {
  text: string;
  /** Its imports of other sites' sheets, which must come first in the result. */
  outside: string[];
  assets: (Asset & { from: Place })[];
}

const SHEETS = ["style", "browser"];

const COMMENT_OR_STRING = /\/\*.*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|url\([^"')]*\)/gs;
const OUTSIDE_IMPORT =
  /@import\s*(?:url\(\s*)?(?:"(?:https?:)?\/\/[^"]*"|'(?:https?:)?\/\/[^']*'|(?:https?:)?\/\/[^)]*\))[^;]*;/g;
/** Every browser that runs an app reads WOFF 2. */
const OLDER_FONTS = /(format\(\s*["']?woff2["']?\s*\))(?:\s*,\s*url\([^)]*\)\s*format\([^)]*\))+/g;
const URLS = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\burl\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s"']*))\s*\)/g;
const LEFT_AS_IT_IS = /^(?:[a-z][\w+.-]*:|\/\/|#|var\(|$)/i;

const blanked = (text: string) => text.replace(/[^\n]/g, " ");

const packageSheets = droppable(
  new LRUCache<string, Sheet>({ maxSize: MIB, sizeCalculation: (sheet) => JSON.stringify(sheet).length }),
);

export class Sheets {
  readonly #source: SourceTree;
  readonly #root: string;

  constructor(source: SourceTree, root: string) {
    this.#source = source;
    this.#root = root;
  }

  async #inPackage({ location, path }: Place): Promise<PackageFile | undefined> {
    const pkg = location === undefined ? undefined : await (await this.#source.packages?.())?.at(location);
    return pkg && { pkg, path };
  }

  async bytesAt(place: Place): Promise<Uint8Array> {
    return (await this.#inPackage(place))?.pkg.read(place.path) ?? this.#source.read(place.path);
  }

  /** In CSS, a name with no dot before it may be a neighbour or a package. It throws an `ApiError` for neither. */
  async find(from: Place, specifier: string): Promise<Place> {
    const file = await this.#inPackage(from);
    const relative = isPathImport(specifier) ? specifier : `./${specifier}`;
    for (const path of file ? [] : [relative, `${relative}.css`]) {
      const own = resolveImport(this.#source, this.#root, from.path, path);
      if (own && !/\.[jt]sx?$/.test(own)) return { path: own };
    }
    let refusal = `Cannot find "${specifier}"`;
    for (const name of new Set([...(file ? [relative] : []), ...(isPathImport(specifier) ? [] : [specifier])])) {
      const tree = await this.#source.packages?.();
      const found = tree && (await resolvePackageImport(tree, file, name.replace(/^~/, ""), SHEETS));
      if (found && "pkg" in found) return { location: found.pkg.location, path: found.path };
      if (found && "refusal" in found && !/^[^/@]*\.\w+$/.test(name)) refusal = found.refusal;
    }
    throw new ApiError("not_found", refusal);
  }

  async assetAt(from: Place): Promise<Sheet["assets"][number]> {
    const file = await this.#inPackage(from);
    if (!file) return { ...assetAt(this.#source, this.#root, from.path), from };
    if ((file.pkg.files.get(from.path) ?? 0) > MAX_FILE_BYTES)
      throw new ApiError("too_large", `${from.path} is too large`);
    const bytes = await file.pkg.read(from.path);
    await new Pace().spend(bytes.length / 100_000);
    const path = `${from.location}/${from.path}`;
    return { path, hash: sha256Hex(bytes), size: bytes.length, contentType: contentTypeOf(path), from };
  }

  /** Unset for a URL that is left as it is. */
  async #placeOfUrl(from: Place, url: string): Promise<Place | undefined> {
    if (LEFT_AS_IT_IS.test(url)) return undefined;
    const path = await Promise.try(decodeURIComponent, url.replace(/[?#].*/, "")).catch(() => url);
    if (!path.startsWith("/")) return this.find(from, path);
    const served = [`/${PUBLIC_FOLDER}${path.slice(1)}`, path].map((each) =>
      resolveImport(this.#source, this.#root, "", each),
    );
    const own = served.find((each) => each?.endsWith(posix.extname(path) || "?"));
    return own ? { path: own } : undefined;
  }

  async #rewritten(place: Place, written: string): Promise<Sheet & { isSelfContained: boolean }> {
    const sheet: Sheet = { text: "", outside: [], assets: [] };
    let isSelfContained = true;
    const text = written
      .replace(/\r\n?/g, "\n")
      .replace(COMMENT_OR_STRING, (part) => (part.startsWith("/*") ? blanked(part) : part))
      .replace(OUTSIDE_IMPORT, (rule) => (sheet.outside.push(rule) ? blanked(rule) : rule))
      .replace(/(?<=@import\s*)url\(\s*["']?([^"')]*)["']?\s*\)/g, '"$1"')
      .replace(OLDER_FONTS, (list, best: string) => best + blanked(list.slice(best.length)));
    let copied = 0;
    for (const { 0: whole, 1: double, 2: single, 3: bare, index } of text.matchAll(URLS)) {
      const url = double ?? single ?? bare ?? "";
      const from = await this.#placeOfUrl(place, url).catch((error: unknown) => {
        // A package's sheet may name a picture that it does not ship, for a rule that the app never uses.
        if (!isApiError(error)) throw error;
        if (!place.location) throw new SourceError(place.path, error.message, positionAt(text, index));
      });
      if (!LEFT_AS_IT_IS.test(url) && from?.location !== place.location) isSelfContained = false;
      if (!from) continue;
      const asset = await this.assetAt(from);
      sheet.assets.push(asset);
      sheet.text += `${text.slice(copied, index)}url("/${assetUrlOf(asset)}${/#.*/.exec(url)?.[0] ?? ""}")`;
      copied = index + whole.length;
    }
    sheet.text += text.slice(copied);
    return { ...sheet, isSelfContained };
  }

  async read(place: Place): Promise<Sheet> {
    const file = await this.#inPackage(place);
    if (!file) return this.#rewritten(place, await readText(this.#source, place.path));
    const key = [file.pkg.integrity, place.location, place.path].join();
    const known = packageSheets.get(key);
    if (known) return known;
    const { isSelfContained, ...sheet } = await this.#rewritten(place, await readPackageText(file));
    // All projects share the cache, and what lies outside the package is each project's own.
    if (isSelfContained) packageSheets.set(key, sheet);
    return sheet;
  }
}
