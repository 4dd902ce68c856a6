import type { AddressKind } from "../../protocol/addresses.ts";
import type { AppGrants, Identity, LogEntry } from "../../protocol/app.ts";
import type { CheckedAppApi, TestRequest } from "../../protocol/app-host.ts";
import type { TimePassed, TimeRequest } from "../../protocol/app-time.ts";
import { DESKTOP_WIDTH } from "../../protocol/browser.ts";
import type { EndpointOutput } from "../../protocol/handler-calls.ts";
import type { OutsideCalls } from "../outside-calls.ts";
import { browserOf, type ScratchApp } from "../scratch-app.ts";
import type { Browser } from "./connect.ts";
import { Context } from "./context.ts";
import { RealPage } from "./real-page.ts";
import { Site } from "./site.ts";
import { Tab } from "./tab.ts";

const MAX_LOG_ENTRIES = 200;

interface Served {
  host: CheckedAppApi;
  address: AddressKind;
  grants: AppGrants;
  outside: OutsideCalls;
  /** The paths at which an endpoint answers GET. */
  endpoints: string[];
}

/** The app on a host of its own, which serves it as the live one will be, with its pages in the real browser. */
export class RealApp implements ScratchApp<RealPage> {
  readonly browser: Browser;
  readonly site: Site;
  readonly outside: OutsideCalls;
  onLog = (_: LogEntry): void => {};
  readonly #served: Served;
  /** By `browserOf`. */
  readonly #contexts = new Map<string, Promise<Context>>();
  readonly #tabs: Tab[] = [];
  #time: number | undefined;
  #env = "{}";
  #lastLog = 0;

  constructor(browser: Browser, served: Served) {
    this.browser = browser;
    this.site = new Site(served.host, served.address, served.endpoints);
    this.outside = served.outside;
    this.#served = served;
  }

  empty = (): Promise<void> => this.#served.host.emptyTables();
  seed = (): Promise<void> => this.#served.host.resetData();

  listJobs: ScratchApp["listJobs"] = async (state) => this.site.atRoot(await this.#served.host.listJobs(state));
  pretendAt: ScratchApp["pretendAt"] = (url, request) => this.#served.host.pretendAt(url, request);
  listCheckouts: ScratchApp["listCheckouts"] = () => this.#served.host.listCheckouts();
  listMail: ScratchApp["listMail"] = async (to) => this.site.atRoot(await this.#served.host.capturedMail(to));

  async passTime(request: TimeRequest): Promise<TimePassed> {
    const passed = await this.#served.host.passTime(request);
    const { fixed } = passed;
    if (fixed !== undefined && fixed !== this.#time)
      await Promise.all(this.#tabs.map((tab) => tab.setServerTime(fixed)));
    this.#time = fixed;
    return passed;
  }

  async setEnv(added: Record<string, string>): Promise<void> {
    const { host, grants } = this.#served;
    if (JSON.stringify(added) === this.#env) return;
    this.#env = JSON.stringify(added);
    await host.setGrants({ ...grants, env: { ...grants.env, ...added } });
  }

  async direct(request: unknown): Promise<unknown> {
    return this.site.atRoot(await this.#served.host.direct(request));
  }

  async call(...call: Parameters<ScratchApp["call"]>): Promise<unknown> {
    return this.site.atRoot(await this.#served.host.callHandler(...call));
  }

  async request(request: TestRequest, who: Identity | null): Promise<EndpointOutput> {
    const { host, address } = this.#served;
    const context = who && address === "origin" ? await this.#contextOf(who) : undefined;
    const { pathname } = new URL(request.url);
    const { cookie = "", ...others } = Object.fromEntries(request.headers);
    const headers = Object.entries({ ...others, cookie: `${cookie};${(await context?.readCookies(pathname)) ?? ""}` });
    const response = await host.callEndpoint({ ...request, headers }, who, address);
    const cookies = response.headers.flatMap(([name, value]) => (name.toLowerCase() === "set-cookie" ? value : []));
    await context?.storeCookies(cookies, pathname);
    return this.site.atRoot(response);
  }

  async upgradeGuest(guestUserId: string, account: Identity): Promise<void> {
    await this.#served.host.upgradeGuest(guestUserId, account);
    const context = this.#contexts.get(guestUserId);
    if (!context || this.#contexts.has(browserOf(account))) return;
    this.#contexts.set(browserOf(account), context).delete(guestUserId);
    await (await context).become(account);
  }

  upload: ScratchApp["upload"] = (file, who) => this.#served.host.uploadTestFile(file, who);
  mayRead: ScratchApp["mayRead"] = (key, who) => this.#served.host.mayReadTestFile(key, who);

  async newPage(who: Identity): Promise<RealPage> {
    const { id } = await this.#contextOf(who);
    const tab = await Tab.open(this.browser.devtools, this.site, id, DESKTOP_WIDTH);
    this.#tabs.push(tab);
    if (this.#time !== undefined) await tab.setServerTime(this.#time);
    return new RealPage(tab, this.site);
  }

  async endVisits(): Promise<void> {
    const contexts = [...this.#contexts.values()];
    this.#contexts.clear();
    this.#tabs.length = 0;
    await Promise.all(contexts.map(async (context) => (await context).close()));
    for (const { num, side: _, data, ...entry } of await this.#served.host.logs(this.#lastLog, MAX_LOG_ENTRIES)) {
      this.#lastLog = num;
      this.onLog({ ...entry, data: data && JSON.parse(data) });
    }
  }

  #contextOf(who: Identity): Promise<Context> {
    const context = this.#contexts.get(browserOf(who)) ?? Context.open(this.browser, this.site, who);
    this.#contexts.set(browserOf(who), context);
    return context;
  }
}
