// One install, up to the texts of the two files. It stores nothing of the project's.
import pLimit from "p-limit";
import parse from "semver/functions/parse.js";
import valid from "semver/functions/valid.js";
import subset from "semver/ranges/subset.js";
import { clip } from "../lib/words.ts";
import { ApiError } from "../protocol/errors.ts";
import { type PackageFiles, type PackageStore, typesPackageOf } from "../protocol/packages.ts";
import { asLack, Choices } from "./choices.ts";
import {
  type Entry,
  edgesAt,
  edgesOf,
  type Layout,
  leadsToCode,
  locationUnder,
  nameAt,
  reachedByImporting,
} from "./edges.ts";
import type { Manifests } from "./manifests.ts";
import type { Picker } from "./picking.ts";
import { type Gap, type Resolution, resolve } from "./resolve.ts";
import { isProvided, isTag, parseRequest, providedNote, type Request } from "./specs.ts";
import { lockText, packageJsonText, SECTIONS, type Section } from "./writing.ts";

/** A neighbour waits for a slice of each one that is unpacking. */
const DOWNLOADS_AT_ONCE = 6;

export interface Order {
  add?: Request[];
  remove?: string[];
  /** Unless it is given, a package stays in its section, and a new one is a dependency. */
  section?: Section;
  isExact?: boolean;
  /** Peers whose versions do not go together are only warned of. */
  allowsClashes?: boolean;
  /** Declared names that must be there afterwards, beside those that are added. The rest is locked, and not downloaded. */
  needed?: string[];
}

export interface Plan {
  layout: Layout;
  /** The added packages that an app can import. */
  added: string[];
  notes: string[];
  /** By path, the files that change. */
  texts: Map<string, string>;
}

interface Sources extends Picker {
  store: PackageStore;
  signal: AbortSignal;
}

const sectionOf = (root: Entry, name: string) =>
  SECTIONS.findLast((section) => Object.hasOwn(root[section] ?? {}, name));

/** As npm saves it: `^` and the version, unless that would allow more than the range that was typed. */
function savedSpec({ name, wanted }: Request, version: string, isExact = false): string {
  const isRange = !isTag(wanted.range) && !valid(wanted.range) && wanted.range !== "*";
  const keepsRange = isRange && !subset(`^${version}`, wanted.range, { loose: true });
  const range = isExact ? version : keepsRange ? wanted.range : `^${version}`;
  return wanted.name === name ? range : `npm:${wanted.name}@${range}`;
}

/** A wrapper's props are typed by its peer, as react-leaflet's are by leaflet. */
function withPeers(layout: Layout, names: Set<string>): Set<string> {
  const edges = [...names].flatMap((name) => edgesAt(layout, locationUnder("", name)));
  const peers = edges.filter(({ kind, name }) => kind === "peer" && !isProvided(name));
  return new Set([...names, ...peers.map(({ name }) => name)]);
}

export class Installation {
  readonly #manifests: Manifests;
  readonly #order: Order;
  readonly #sources: Sources;
  readonly #choices: Choices;
  readonly #root: Entry;
  readonly #pinned = new Map<string, Entry>();
  readonly #added = new Set<string>();
  readonly #notes: string[] = [];
  readonly #downloads = new Map<string, Promise<PackageFiles>>();
  readonly #limit = pLimit(DOWNLOADS_AT_ONCE);

  constructor(manifests: Manifests, order: Order, sources: Sources) {
    this.#manifests = manifests;
    this.#order = order;
    this.#sources = sources;
    this.#root = structuredClone(manifests.packageJson.root);
    // A failed download is met again when it is awaited, if the package is in the tree after all.
    const startEarly = (name: string, entry: Entry) => void this.#download(name, entry)?.catch(() => {});
    this.#choices = new Choices(sources.pick, manifests.lock.layout, startEarly);
  }

  async plan(): Promise<Plan> {
    const { add = [], remove = [], needed = [] } = this.#order;
    const { packageJson, lock } = this.#manifests;
    for (const name of remove) this.#remove(name);
    await Promise.all(add.map((request) => this.#add(request)));
    const isIdle = add.length + remove.length > 0 && this.#pinned.size === 0 && !this.#packageJsonText();
    if (isIdle) return { layout: lock.layout, added: [], notes: this.#notes, texts: new Map() };

    const names = new Set([...needed, ...this.#added]);
    for (const edge of edgesOf(this.#root, this.#root))
      if (!this.#pinned.has(edge.name)) this.#choices.ask(this.#root, edge, names.has(edge.name));
    let resolution = await this.#resolve(lock.layout, names);
    const { layout: first } = resolution;
    const code = [...reachedByImporting(first, names)].map((at) => this.#download(nameAt(at), first.get(at)));
    const [types] = await Promise.all([
      Promise.all([...withPeers(first, this.#added)].map((name) => this.#addTypes(name, first))),
      ...code,
    ]);
    if (types.includes(true)) resolution = await this.#resolve(first, names);

    const { layout, gaps } = resolution;
    const warnings = gaps.filter(({ edge }) => edge.kind !== "optional").map(warningOf);
    if (lock.isBroken) warnings.push(`${lock.path} could not be read, so it was made anew.`);
    const texts = new Map<string, string>();
    const [declared, locked] = [this.#packageJsonText(), lockText(layout, lock.text ?? packageJson.text ?? "")];
    if (declared) texts.set(packageJson.path, declared);
    if (locked !== lock.text && (layout.size > 1 || lock.text !== undefined)) texts.set(lock.path, locked);
    return { layout, added: [...this.#added], notes: [...this.#notes, ...new Set(warnings)], texts };
  }

  /** Unset while it is as it was. */
  #packageJsonText(): string | undefined {
    const { text, root } = this.#manifests.packageJson;
    const edited = packageJsonText(text, root, this.#root);
    return edited === packageJsonText(text, root, root) ? undefined : edited;
  }

  #declare(name: string, spec: string, section: Section): void {
    for (const each of SECTIONS) delete this.#root[each]?.[name];
    this.#root[section] = { ...this.#root[section], [name]: spec };
  }

  #remove(name: string): void {
    if (!sectionOf(this.#root, name)) this.#notes.push(`${name} is not in package.json.`);
    else delete this.#root.devDependencies?.[typesPackageOf(name)];
    for (const section of SECTIONS) delete this.#root[section]?.[name];
  }

  async #add(request: Request): Promise<void> {
    const { name, spec, wanted } = request;
    if (isProvided(name)) return void this.#notes.push(providedNote(name));
    const { section: asked, isExact } = this.#order;
    const was = sectionOf(this.#root, name);
    const section = asked ?? was ?? (name.startsWith("@types/") ? "devDependencies" : "dependencies");
    // A name alone keeps the range that package.json has, and the version that the lock has.
    const declared = spec === "" ? edgesOf(this.#root, this.#root).find((edge) => edge.name === name) : undefined;
    const kept = declared && parseRequest(`${name}@${declared.spec}`);
    const entry = await (kept ? this.#choices.choose(declared, kept.wanted) : this.#choices.newest(name, wanted));
    const saved = kept && !isExact ? kept.spec : savedSpec(kept ?? request, entry.version ?? "", isExact);
    this.#declare(name, saved, section);
    this.#pinned.set(name, entry);
    const isTool = section === "devDependencies" && entry.bin !== undefined;
    this.#choices.explore(this.#root, name, entry, !isTool);
    if (isTool) this.#notes.push(`${name} is listed, but its programs cannot run here.`);
    else this.#added.add(name);
    if (typeof entry.deprecated === "string") this.#notes.push(`${name} is deprecated: ${clip(entry.deprecated, 200)}`);
  }

  #download(name: string, entry: Entry | undefined): Promise<PackageFiles> | undefined {
    const { version, integrity } = entry ?? {};
    if (!version || !integrity) return undefined;
    const { store, signal, checkSize } = this.#sources;
    const download =
      this.#downloads.get(integrity) ??
      this.#limit(() => {
        signal.throwIfAborted();
        checkSize(integrity);
        return store.open({ name: entry?.name ?? name, version, integrity });
      });
    this.#downloads.set(integrity, download);
    return download;
  }

  /** Throws for a gap in what `names` need. */
  async #resolve(old: Layout, names: Set<string>): Promise<Resolution> {
    const resolution = await resolve(this.#root, old, this.#choices, this.#pinned, this.#sources.signal);
    const needed = reachedByImporting(resolution.layout, names);
    const added = reachedByImporting(resolution.layout, this.#added);
    for (const { edge, cause, error } of resolution.gaps) {
      const isNew = (edge.from !== "" && added.has(edge.from)) || this.#added.has(edge.name);
      if (cause === "clash" && isNew && !isProvided(edge.name) && !this.#order.allowsClashes)
        throw new ApiError(
          error.code,
          `${error.message}. Ask for versions that go together, or add --legacy-peer-deps`,
        );
      const isNeeded = leadsToCode(edge) && (edge.from === "" ? names.has(edge.name) : needed.has(edge.from));
      if (isNeeded && (cause === "lacking" || (cause === "outside" && isNew))) throw error;
    }
    return resolution;
  }

  /** Whether it has added DefinitelyTyped's declarations, for a package with none of its own. */
  async #addTypes(name: string, layout: Layout): Promise<boolean> {
    const [entry, typesName] = [layout.get(locationUnder("", name)), typesPackageOf(name)];
    const paths = [...((await this.#download(name, entry))?.files.keys() ?? [])];
    const isUntyped =
      paths.some((path) => /\.[cm]?js$/.test(path)) && !paths.some((path) => /\.d\.[cm]?ts$/.test(path));
    if (!isUntyped || name.startsWith("@types/") || sectionOf(this.#root, typesName)) return false;
    // Their major and minor versions follow the package's.
    const { major = 0, minor = 0 } = parse(entry?.version) ?? {};
    const wanted = { name: typesPackageOf(entry?.name ?? name), range: "*" };
    const find = (range: string) =>
      this.#choices.newest(typesName, { ...wanted, range }).catch((error) => void asLack(error));
    const newest = await find("*");
    const types = newest && ((await find(major === 0 ? `0.${minor}.x` : `${major}.x`)) ?? newest);
    // A deprecated one is a stub, which says that a later version of the package has types.
    if (!types?.version || types.deprecated) return false;
    this.#choices.explore(this.#root, typesName, types, true);
    await this.#download(typesName, types);
    this.#declare(
      typesName,
      savedSpec({ name: typesName, spec: "", wanted }, types.version, this.#order.isExact),
      "devDependencies",
    );
    this.#pinned.set(typesName, types);
    this.#notes.push(`${name} has no types of its own, so ${typesName} was added as a devDependency.`);
    return true;
  }
}

function warningOf({ cause, error, edge }: Gap): string {
  if (cause !== "clash") return `${edge.name} was left out: ${error.message}.`;
  const effect = isProvided(edge.name) ? "That matters only outside the builder, where" : "Outside the builder,";
  return `${error.message}. ${effect} npm will need --legacy-peer-deps.`;
}
