import { afterAll, describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { cookiesOf } from "../support/cookies.ts";
import { fetchHost } from "../support/hosts.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { startResolver } from "../support/resolver.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const resolver = await startResolver();
afterAll(resolver.stop);
const { origin, product, signIn } = await startTeamBuilder({ ...resolver.settings, APPS_DOMAIN: "apps.localhost" });
const { owner } = product;
const rootOf = (hostname: string) => `http://${hostname}:${new URL(origin).port}/`;

const FILES = capsuleFiles(`endpoints: {
  who: endpoint({ method: "GET", path: "/who" }, (ctx, req) => json({ userId: ctx.auth.userId, url: req.url })),
  hook: endpoint({ method: "POST", path: "/hook" }, () => json(1)) }`);

async function deployed(name: string, user = owner) {
  const project = await user.createProject({ name, files: FILES });
  const report = JSON.parse(await project.run("build >/dev/null && deploy --force --json"));
  const put = (route: string, body = {}) => user.requestJson("PUT", `${project.path}/live/${route}`, body);
  return { ...report, project, put };
}

const statusOf = async (url: string, headers = {}) => (await fetchHost(url, { headers })).status;
const shop = await deployed("Shop");

describe("an app's host", () => {
  it("is `siteUrl`, beside the `url` that scripts keep", async () => {
    const urls = { url: `${origin}/a/shop/`, siteUrl: rootOf("shop.apps.localhost") };
    expect([shop, (await shop.project.detail()).live]).toMatchObject([urls, urls]);
    expect(await shop.project.run("deploy --force")).toContain(`: ${urls.siteUrl}\n`);
    for (const root of Object.values(urls)) {
      expect(await (await fetchHost(`${root}who`)).json()).toEqual({ userId: null, url: `${root}who` });
      expect(await statusOf(root)).toBe(200);
    }
  });

  it("is not offered to those who reach the builder by another name", async () => {
    const headers = { authorization: `Bearer ${OWNER_KEY}` };
    const { live } = await (await fetchHost(rootOf("proxy.test") + shop.project.path.slice(1), { headers })).json();
    expect([live.url, live.siteUrl]).toEqual(Array(2).fill(`${rootOf("proxy.test")}a/shop/`));
    await shop.project.detail();
  });

  it.each([
    ["account", "*/*", 200],
    ["u/jo.doe", "*/*", 200],
    ["account", "application/json", 404],
    ["api/typo", "*/*", 404],
    ["hook", "*/*", 404],
    ["missing.png", "*/*", 404],
  ])("answers /%s to a client that accepts %s with %i", async (path, accept, status) => {
    for (const root of [shop.url, shop.siteUrl]) expect(await statusOf(root + path, { accept })).toBe(status);
  });

  it("drops a prefix that an app has added to its origin", async () => {
    for (const root of [shop.url, shop.siteUrl])
      expect((await fetchHost(`${root}a/shop/who?x=1`)).headers.get("location")).toBe(`${root}who?x=1`);
  });

  it("is nothing when no app has it", async () => {
    const root = rootOf("nobody.apps.localhost");
    for (const path of ["", "health", "v1/sign-in", "a/shop/"]) expect(await statusOf(root + path), path).toBe(404);
    expect(await (await fetchHost(`${root}__lakebed/here`)).json()).toEqual({ app: null });
  });

  it("serves a Preview only with its token, which is not in its name", async () => {
    const token = (await shop.project.detail()).previewUrl.split("/").at(-2);
    const root = rootOf(`preview--${shop.project.id}.apps.localhost`);
    for (const path of ["who", "__lakebed/frame", "__lakebed/client/x.json"])
      expect(await statusOf(root + path)).toBe(404);
    expect(await (await fetchHost(`${root}who?a=1&lakebed_preview=${token}`)).json()).toMatchObject({
      url: `${root}who?a=1`,
    });
    expect(await outcome(shop.put("slug", { slug: `preview--${shop.project.id}` }))).toMatchObject({ code: "refused" });
  });

  it("passes to another project only when the builder's owner agrees", async () => {
    const alice = await signIn("alice");
    const [visited, unvisited, hers] = [
      await deployed("Visited"),
      await deployed("Unvisited"),
      await deployed("Hers", alice),
    ];
    await fetchHost(visited.siteUrl);
    for (const { project } of [visited, unvisited]) await owner.json("DELETE", project.path);
    expect((await hers.put("slug", { slug: "unvisited" })).status).toBe(200);

    const asked = { slug: "visited", confirm: ["take-over:visited"] };
    expect(await outcome(hers.put("slug", asked))).toMatchObject({
      status: 409,
      message: expect.stringContaining("Only the builder's owner"),
    });
    const next = await deployed("Visited");
    expect(next.url).toMatch(/\/visited-\w{6}\/$/);
    expect((await (await next.put("slug", { slug: "visited" })).json()).confirmations).toMatchObject([
      { id: asked.confirm[0] },
    ]);
    expect(await (await next.put("slug", asked)).json()).toMatchObject({ siteUrl: visited.siteUrl });
  });
});

describe("a move's ticket", () => {
  const post = (root: string, route: string, cookie = "", body: unknown = {}) =>
    fetchHost(`${root}__lakebed/auth/${route}`, {
      method: "POST",
      headers: { cookie },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  const opening = (from: string) => ({ opening: { stays: false, asked: [], from } });
  const userOf = async (root: string, cookie: string) =>
    (await (await fetchHost(`${root}who`, { headers: { cookie } })).json()).userId;

  async function departed(values = "values") {
    const atOld = cookiesOf(await post(shop.url, "session"));
    const asked = await post(shop.siteUrl, "session", "", opening(shop.url));
    const left = await post(shop.url, `leave?challenge=${(await asked.json()).challenge}`, atOld, values);
    return { atOld, browser: cookiesOf(asked), status: left.status, ticket: (await left.json()).ticket };
  }

  it("works once, and only in the browser that asked for it", async () => {
    const [{ atOld, browser, ticket }, other] = [await departed(), await departed()];
    const arrive = (cookie: string) => post(shop.siteUrl, "arrive", cookie, { ticket });
    expect([(await arrive("")).status, (await arrive(other.browser)).status]).toEqual([403, 404]);
    const arrived = await arrive(browser);
    expect(await arrived.text()).toBe("values");
    expect(await userOf(shop.siteUrl, cookiesOf(arrived))).toBe(await userOf(shop.url, atOld));
    expect((await arrive(browser)).status).toBe(404);
  });

  it("brings nobody who has signed out meanwhile", async () => {
    const { atOld, browser, ticket } = await departed();
    await post(shop.url, "sign-out", atOld);
    expect(cookiesOf(await post(shop.siteUrl, "arrive", browser, { ticket }))).toBe("");
  });

  it("holds 16 MB of values, and no more", async () => {
    const statuses = [(await departed("x".repeat(16_000_000))).status, (await departed("x".repeat(16_000_001))).status];
    expect(statuses).toEqual([200, 413]);
  });

  it("leaves room for others when one address has many waiting", async () => {
    const app = await deployed("Crowded");
    const leave = async (address: string) => {
      const init = { method: "POST", headers: { "cf-connecting-ip": address }, body: "x".repeat(15_000_000) };
      return (await fetchHost(`${app.url}__lakebed/auth/leave`, init)).status;
    };
    const statuses = [];
    for (const address of ["192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.2"]) statuses.push(await leave(address));
    expect(statuses).toEqual([200, 200, 503, 200]);
  });

  it("is never asked of an address that is not the app's", async () => {
    const others = [
      `${origin}/a/other/`,
      rootOf("other.apps.localhost"),
      `${rootOf("other.test")}a/shop/`,
      `${shop.url}x`,
      "javascript:1",
    ];
    for (const from of others)
      expect(await (await post(shop.siteUrl, "session", "", opening(from))).json(), from).toHaveProperty("auth");
  });
});

describe("a custom domain", () => {
  const attach = async (app, hostname: string, body = {}) => (await app.put(`domains/${hostname}`, body)).json();
  const isServed = async (hostname: string) => (await statusOf(`${rootOf(hostname)}who`)) === 200;

  it("is served only after its proof, lasts through a restart, and is nobody's once detached", async () => {
    const [app, rival] = [await deployed("Café"), await deployed("Rival")];
    const hostname = "xn--caf-dma.localhost";
    const { proof, ...first } = await attach(app, "Café.localhost.");
    expect(first).toMatchObject({ hostname, state: "needs_proof" });
    resolver.records.set(proof.name, ["something else", proof.value]);
    resolver.state.fails = true;
    expect((await attach(app, hostname)).problem).toContain("could not be looked up");
    resolver.state.fails = false;
    const rivals = await attach(rival, hostname);
    expect(rivals).toMatchObject({ state: "needs_proof", problem: expect.stringContaining("another value") });
    expect(await isServed(hostname)).toBe(false);

    expect(await attach(app, hostname)).toMatchObject({ state: "works" });
    await product.crashAndRestart();
    expect([await isServed(hostname), (await app.project.detail()).live.siteUrl]).toEqual([true, rootOf(hostname)]);
    resolver.records.set(proof.name, [rivals.proof.value]);
    expect((await attach(rival, hostname)).error.message).toContain("Another app has");

    await owner.json("DELETE", `${app.project.path}/live/domains/${hostname}`);
    expect([await statusOf(`${rootOf(hostname)}health`), (await app.project.detail()).live.siteUrl]).toEqual([
      404,
      app.siteUrl,
    ]);
    const { confirmations } = await attach(rival, hostname);
    expect(await attach(rival, hostname, { confirm: [confirmations[0].id] })).toMatchObject({ state: "works" });
    await owner.json("DELETE", rival.project.path);
    expect(await isServed(hostname)).toBe(false);
  });

  it.each([
    ["proxy.test", 422, "builder itself"],
    ["x.apps.localhost", 422, "under the apps' domain"],
    ["mine.workers.dev", 422, "cannot be a custom domain"],
    ["localhost", 422, "cannot be a custom domain"],
    ["10.0.0.1", 400, "Give a domain"],
    ["shop.test:8080", 400, "Give a domain"],
    ["*.shop.test", 400, "Give a domain"],
  ])("cannot be %s", async (hostname, status, words) => {
    expect(await outcome(shop.put(`domains/${hostname}`))).toMatchObject({
      status,
      message: expect.stringContaining(words),
    });
  });

  it("can have nine others beside it", async () => {
    const statuses = [];
    for (let n = 0; n <= 10; n++) statuses.push((await shop.put(`domains/n${n}.localhost`)).status);
    expect(statuses).toEqual([...Array(10).fill(200), 422]);
  });
});

it("does not become the builder's when the apps' domain is turned off", async () => {
  await product.crashAndRestart({ APPS_DOMAIN: "none" });
  for (const root of [shop.siteUrl, rootOf(`preview--${shop.project.id}.apps.localhost`)])
    expect(await statusOf(`${root}health`)).toBe(404);
  expect((await shop.project.detail()).live.siteUrl).toBe(shop.url);
});
