import { isLoopback } from "../lib/sites.ts";
import {
  type AppAddress,
  appsDomainAt,
  builderOriginsAt,
  framedUrlOf,
  rootOfHost,
  siteUrlOf,
} from "../protocol/addresses.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { kindOfBase } from "./context.ts";
import type { Directory } from "./ports.ts";

/** A new visitor's browser passes through each of these. */
const MAX_EARLIER_ADDRESSES = 5;

const storedAddress = storedValue<AppAddress>("address");
/** The names that the app has had, the current one first. It is unset until a rename. */
export const storedSlugs = storedValue<string[]>("slugs");

/** A builder on this computer may have been started on another port since its origin was stored. */
const onPortOf = (base: string, origin: string) =>
  isLoopback(origin) && isLoopback(base) ? rootOfHost(new URL(origin).hostname, base).slice(0, -1) : origin;

/** Where a live app is, and where it has had visitors. `base` is always the app's URL as a request has it. */
export class AppAddresses {
  readonly #sql: Sql;
  readonly #settings: Settings;
  readonly #directory: Directory;
  #current: AppAddress | undefined;

  constructor(sql: Sql, settings: Settings, directory: Directory) {
    this.#sql = sql;
    this.#settings = settings;
    this.#directory = directory;
  }

  async set(address: AppAddress): Promise<void> {
    await storedAddress.set(this.#sql, address);
    await this.#sql.run("UPDATE OR IGNORE places SET place = ? WHERE place = '/a/'", `/a/${address.slug}/`);
    this.#current = address;
  }

  async load(): Promise<void> {
    this.#current = await storedAddress.get(this.#sql);
  }

  /** Unset for a Preview, and until the app has been told its address. */
  get framedUrl(): string | undefined {
    return this.#current && framedUrlOf(this.#current);
  }

  /** The same under the builder's newest origin that is not on this computer, if it has one. */
  get publicFramedUrl(): string | undefined {
    const address = this.#current;
    const origin = [address?.origin, ...(address?.otherOrigins ?? [])].find((each) => each && !isLoopback(each));
    return address && framedUrlOf({ slug: address.slug, origin: origin ?? address.origin });
  }

  /** The address to give people, whatever request is being answered. */
  get storedSiteUrl(): string | undefined {
    return this.#current && siteUrlOf(this.#settings, this.#current);
  }

  async current(): Promise<AppAddress> {
    if (this.#current) return this.#current;
    const address = await this.#directory.addressOfProject();
    if (!address) throw new Error("The live app has no address");
    if (!this.#current) await this.set(address);
    return this.#current ?? address;
  }

  /** Where a browser at `base` reaches the builder, newest first. */
  async #builderOrigins(base: string): Promise<[string, ...string[]]> {
    if (kindOfBase(base) === "frame") return [new URL(base).origin];
    const [newest, ...others] = builderOriginsAt(await this.current(), base);
    return [onPortOf(base, newest), ...others.map((origin) => onPortOf(base, origin))];
  }

  async builderOrigin(base: string): Promise<string> {
    return (await this.#builderOrigins(base))[0];
  }

  async isBuilders(base: string): Promise<boolean> {
    return new URL(base).hostname === new URL((await this.current()).origin).hostname;
  }

  async siteUrl(base: string): Promise<string> {
    return siteUrlOf(this.#settings, { ...(await this.current()), origin: await this.builderOrigin(base) });
  }

  /** The host of its own that the app has now, unless `base` is that. */
  async elsewhere(base: string): Promise<string | undefined> {
    const siteUrl = await this.siteUrl(base);
    return siteUrl !== base && kindOfBase(siteUrl) === "origin" ? siteUrl : undefined;
  }

  /** Every name that it has had, the current one first. */
  async slugs(): Promise<string[]> {
    return [...new Set([(await this.current()).slug, ...((await storedSlugs.get(this.#sql)) ?? [])])];
  }

  /** Whether a root URL is this app's. A browser is sent to no other with a visitor's secrets. */
  async isOwn(url: string, base: string): Promise<boolean> {
    const { hostname, origin: given, pathname } = URL.parse(url) ?? {};
    if (!hostname || url !== rootOfHost(hostname, base) + pathname?.slice(1)) return false;
    const { origin, otherOrigins = [], domains } = await this.current();
    const slugs = await this.slugs();
    const appsDomain = appsDomainAt(this.#settings, base);
    if (pathname === "/")
      return domains.includes(hostname) || slugs.some((slug) => hostname === `${slug}.${appsDomain}`);
    if (!slugs.some((slug) => pathname === `/a/${slug}/`)) return false;
    const isLocalBuilder = isLoopback(base) && ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
    return (
      [origin, ...otherOrigins].some((each) => each === given) ||
      isLocalBuilder ||
      this.#directory.isBuildersHost(hostname)
    );
  }

  /** Notes that a browser keeps a visitor here. A path stands for the builder, so no visitor's `Host` is stored for it. */
  async noteVisitor(base: string): Promise<void> {
    const { hostname, pathname } = new URL(base);
    await this.#sql.run("INSERT OR IGNORE INTO places VALUES (?)", pathname === "/" ? hostname : pathname);
  }

  /** The other addresses at which a browser may keep a visitor, newest first. */
  async earlier(base: string): Promise<string[]> {
    const builders = await this.#builderOrigins(base);
    const found: string[] = [];
    for (const { place } of await this.#sql.all<{ place: string }>("SELECT place FROM places ORDER BY rowid DESC")) {
      for (const url of place.startsWith("/") ? builders.map((origin) => origin + place) : [rootOfHost(place, base)])
        if (url !== base && (await this.isOwn(url, base))) found.push(url);
    }
    // The oldest is kept, since an app's first address is often its longest.
    return found.toSpliced(MAX_EARLIER_ADDRESSES - 1, Math.max(0, found.length - MAX_EARLIER_ADDRESSES));
  }
}
