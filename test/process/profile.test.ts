import { describe, expect, it } from "vitest";
import { FRAME_LACKS } from "../../src/protocol/frame-lacks.ts";
import { NOTES, startBuilder, warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";

const builders = { origin: await warmBuilder(), frame: await startBuilder({ APPS_DOMAIN: "none" }) };

const SERVER = `endpoints: {
  set: endpoint({ method: "POST", path: "/api/set" }, async (_, req) => empty({ headers: await req.json() })),
  seen: endpoint({ method: "GET", path: "/api/seen" }, (_, req) => Object.fromEntries(req.headers.entries())),
  posted: endpoint({ method: "POST", path: "/api/seen" }, (_, req) => Object.fromEntries(req.headers.entries())),
}`;

const HELPERS = `import { createTestApp } from "lakebed/testing";
const app = createTestApp();
const set = (user, headers) => user.fetch("/api/set", { method: "POST", body: JSON.stringify(headers) });
const seen = async (user, init) => (await user.fetch("/api/seen", init)).json();`;

/** A page that shows and logs what `body`, the body of an async function, returns. */
const showing = (body: string) => `import { useEffect, useState } from "preact/hooks";
const set = (cookie) => fetch("/api/set", { method: "POST", body: JSON.stringify({ "set-cookie": cookie }) });
const seen = async (init) => (await fetch("/api/seen", init)).json();
async function find() { ${body} }
export function App() {
  const [found, setFound] = useState();
  useEffect(() => { find().then((found) => { setFound(found); console.log(JSON.stringify({ found })); }); }, []);
  return <><a href="../join/a%20b?x=1">Join</a><p>{JSON.stringify(found)}</p></>;
}`;

function using(address: keyof typeof builders) {
  const { owner } = builders[address];
  return {
    /** What the body returns in `browse`. */
    async inPage(body: string) {
      const project = await owner.createProject({ files: capsuleFiles(SERVER, { "client/index.tsx": showing(body) }) });
      return JSON.parse(/\{"found".*/.exec(await project.run("browse '/boards/1?q=2'"))[0]).found;
    },
    async passes(tests: string, page = "") {
      const others = { "tests/a.test.ts": `${HELPERS}\n${tests}`, "client/index.tsx": showing(page) };
      expect(await (await owner.createProject({ files: capsuleFiles(SERVER, others) })).run("tests")).toMatch(
        /[1-9]\d* passed, 0 failed/,
      );
    },
  };
}

describe.each(["origin", "frame"] as const)("an app that is shown in its %s", (address) => {
  const { inPage, passes } = using(address);
  const isFramed = address === "frame";

  it("is described to the model and in /docs, and linted, as such", async () => {
    const { model, newProject } = builders[address];
    const notes = await newProject(NOTES);
    model.play({ text: "Hello." });
    await notes.ask("Hi");
    const { system } = model.requests[0];
    expect(system).toMatch(isFramed ? /frame, with no cookies.*browser\.md/ : /all of the web works.*browser\.md/);
    expect(await notes.run("cat /docs/browser.md")).toMatch(
      isFramed ? /absent: cookies.*indexedDB.*APPS_DOMAIN/s : /All of the web works.*cannot be tried/s,
    );
    expect(system).toMatch(/appUrl\("\/path"\).*ctx\.appUrl/);
    expect(system.length).toBeLessThan(11_500);
    const project = await newProject({
      files: capsuleFiles("", { "client/index.tsx": "export const App = () => document.cookie;" }),
    });
    expect(await project.run("lint")).toContain(isFramed ? "[frame]" : "No problems found.");
  });

  it("names its address in a page as a browser does", async () => {
    const href = "https://app.test/boards/1?q=2";
    expect(
      await inPage(`const link = document.querySelector("a");
        const { origin, pathname } = location;
        const names = [window.origin, origin + pathname, { ...location }.href, document.URL, document.baseURI, document.location.href];
        const anchor = [link.href, link.origin, link.pathname, String(link), document.createElement("a").href];
        window.location = "#next";
        return { names, anchor, next: document.URL };`),
    ).toEqual({
      names: ["https://app.test", "https://app.test/boards/1", href, href, href, href],
      anchor: [
        "https://app.test/join/a%20b?x=1",
        "https://app.test",
        "/join/a%20b",
        "https://app.test/join/a%20b?x=1",
        "",
      ],
      next: `${href}#next`,
    });
  });

  it("tells an endpoint the host, and the origin of a page's write", async () => {
    const forged = '{ method: "POST", headers: { origin: "https://other.test", host: "other.test", cookie: "a=1" } }';
    expect(await inPage(`return [await seen(), await seen(${forged})];`)).toEqual([
      { host: "app.test" },
      { host: "app.test", origin: "https://app.test" },
    ]);
    await passes(`it("is a webhook", async () => {
      expect(await seen(app.nobody, { method: "POST" })).toEqual({ host: "app.test" });
      expect((await seen(app.nobody, { headers: { origin: "https://other.test" } })).origin).toBe("https://other.test");
    });`);
  });

  it("has in a page the features that it has live", async () => {
    const present = await inPage(`const lacks = ${JSON.stringify(FRAME_LACKS)};
      return [...[...lacks.window, "localStorage", "print"].filter((name) => name in window), ...[...lacks.navigator, "geolocation", "share"].filter((name) => name in navigator)];`);
    const always = ["localStorage", "print", "geolocation", "share"];
    expect(present).toEqual(isFramed ? always : expect.arrayContaining([...always, "indexedDB", "serviceWorker"]));
  });

  it("has in a page the cookies that it has live", async () => {
    const found = await inPage(`const response = await set("session=1; Path=/; HttpOnly, theme=dark; Path=/, api=1");
      document.cookie = "own=2; path=/";
      document.cookie = "session=stolen; path=/";
      const cookies = [document.cookie, (await seen()).cookie, (await seen({ credentials: "omit" })).cookie];
      return [navigator.cookieEnabled, response.headers.get("set-cookie"), ...cookies];`);
    expect(found).toEqual(
      isFramed
        ? [false, null, "", null, null]
        : [true, null, "theme=dark; own=2", "api=1; session=1; theme=dark; own=2", null],
    );
  });
});

it("gives a framed app's tests no cookies, and none of the headers that act on an origin", () =>
  using("frame").passes(`it("has none", async () => {
    const { headers } = await set(app.user("Ann"), { "Set-Cookie": "a=1", "Content-Security-Policy": "x", "Service-Worker-Allowed": "/" });
    expect([...headers]).toEqual([]);
    expect((await seen(app.user("Ann"), { headers: { cookie: "b=2" } })).cookie).toBeUndefined();
  });`));

it("keeps cookies for each test user, with their pages, until they expire or the test ends", () =>
  using("origin").passes(
    `const ann = app.user("Ann");
    it("keeps them", async () => {
      for (const user of [ann, app.nobody]) await set(user, { "Set-Cookie": "a=1; Path=/", "set-cookie": "b=2; Path=/api/se" });
      const cookies = [];
      for (const user of [app.user("Ann"), app.user("Bob"), app.nobody]) cookies.push((await seen(user)).cookie);
      expect(cookies).toEqual(["a=1", undefined, undefined]);
      await expect((await ann.open()).getByText('"a=1"')).toBeVisible();
    });
    it("starts with none, and drops those that expire", async () => {
      expect((await seen(ann)).cookie).toBeUndefined();
      await set(ann, { "Set-Cookie": "a=1, b=2, c=3; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT, __Host-d=4" });
      await set(ann, { "Set-Cookie": "a=; Max-Age=0, b=; Expires=Thu, 01 Jan 1970 00:00:00 GMT" });
      expect((await seen(ann, { headers: { cookie: "given=1; lakebed_session=1" } })).cookie).toBe("given=1; c=3");
    });
    it("keeps a guest's when they sign in", async () => {
      const guest = app.guest();
      await set(guest, { "Set-Cookie": "a=1" });
      expect((await seen(await app.upgrade(guest, "Cy"))).cookie).toBe("a=1");
    });`,
    "return document.cookie;",
  ));

const EXPIRES = "Expires=Wed, 21 Oct 2099 07:28:00 GMT";
const COOKIES = [
  [`a=1; ${EXPIRES}; Secure, b=2; ${EXPIRES}`, [`a=1; ${EXPIRES}; Secure`, `b=2; ${EXPIRES}`]],
  ["list=1,2,3; Path=/", ["list=1,2,3; Path=/"]],
  ["a=1; Domain=test; Path=/;\tdOmAiN = .test", ["a=1; Path=/"]],
  ["my_lakebed_a=1, lakebed=2", ["my_lakebed_a=1", "lakebed=2"]],
  ...[
    "lakebed_a=1",
    " __HOST-Lakebed_a=1",
    "__Secure-capsule_builder=1",
    "=lakebed_a=1",
    "lakebed_a",
    "; a=1",
    "",
  ].flatMap((cookie) => [[cookie, []]]),
  ...[", lakebed_a=1", "; Path=/,lakebed_a=1", ", =lakebed_a=1", ",\u00a0lakebed_a=1"].map((rest) => [
    `a=1${rest}`,
    [`a=1${rest.replace(/,.*/, "")}`],
  ]),
  ["a=1, b=2; Domain=test", ["a=1", "b=2"]],
  ...["\r\nSet-Cookie: lakebed_a=1", "\nlakebed_a=1", "\0"].map((rest) => [`a=1${rest}; Path=/`, []]),
];

const KEPT = ["content-security-policy", "cross-origin-opener-policy", "service-worker-allowed"];
const DROPPED =
  `connection te trailer transfer-encoding set-cookie2 clear-site-data strict-transport-security alt-svc nel report-to
  reporting-endpoints access-control-allow-origin origin-agent-cluster x-content-type-options mf-a CF-a`.split(/\s+/);

it("lets an app at its own origin set what acts on its host alone", () =>
  using("origin").passes(`
    for (const [given, kept] of ${JSON.stringify(COOKIES)})
      it(JSON.stringify(given), async () => {
        expect((await set(app.nobody, { "Set-Cookie": given })).headers.getSetCookie()).toEqual(kept);
      });
    it("sends its own policies", async () => {
      const { headers } = await set(app.nobody, Object.fromEntries(${JSON.stringify([...KEPT, ...DROPPED])}.map((name) => [name, "x"])));
      expect([...headers.keys()]).toEqual(${JSON.stringify(KEPT)});
    });`));
