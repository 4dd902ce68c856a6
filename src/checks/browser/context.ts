import { parseSetCookie } from "cookie";
import { clock } from "../../lib/clock.ts";
import type { Identity } from "../../protocol/app.ts";
import { BECOME_PATH } from "../../protocol/checked-app.ts";
import type { Browser } from "./connect.ts";
import type { Site } from "./site.ts";

/** One user's browser: a context with cookies and storage of its own. */
export class Context {
  readonly id: string;
  readonly #browser: Browser;
  readonly #site: Site;

  private constructor(browser: Browser, site: Site, id: string) {
    this.#browser = browser;
    this.#site = site;
    this.id = id;
  }

  static async open(browser: Browser, site: Site, who: Identity): Promise<Context> {
    const context = new Context(browser, site, await browser.newContext());
    await context.become(who);
    return context;
  }

  async become(who: Identity): Promise<void> {
    const response = await this.#site.fetch(BECOME_PATH, { method: "POST", body: JSON.stringify(who) });
    if (!response.ok) throw new Error(`The checked app gave no session: ${await response.text()}`);
    await this.storeCookies(response.headers.getSetCookie(), "/");
  }

  /** `from` is the path of the request that they answered. */
  async storeCookies(headers: string[], from: string): Promise<void> {
    const cookies = headers.map((header) => {
      const { name, value = "", path, maxAge, expires, secure, httpOnly } = parseSetCookie(header, { decode: String });
      const endsAt = maxAge === undefined ? expires?.getTime() : clock.now() + maxAge * 1000;
      const url = new URL(this.#site.base).origin;
      const where = { url, path: path ?? (from.replace(/\/[^/]*$/, "") || "/") };
      return {
        name,
        value,
        secure,
        httpOnly,
        ...where,
        expires: endsAt === undefined ? endsAt : Math.max(1, endsAt / 1000),
      };
    });
    if (cookies.length > 0) await this.#send("Storage.setCookies", { cookies, browserContextId: this.id });
  }

  /** As a Cookie header has them. */
  async readCookies(path: string): Promise<string> {
    const { cookies } = await this.#send("Storage.getCookies", { browserContextId: this.id });
    return cookies
      .filter((cookie) => `${path}/`.startsWith(cookie.path.replace(/\/?$/, "/")))
      .map(({ name, value }) => `${name}=${value}`)
      .join("; ");
  }

  close(): Promise<void> {
    return this.#send("Target.disposeBrowserContext", { browserContextId: this.id });
  }

  get #send() {
    return this.#browser.devtools.session().send;
  }
}
