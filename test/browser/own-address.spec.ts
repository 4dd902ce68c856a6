// Every way that an app has to name its own address gives one that opens it, and every way to leave leaves.
import { capsuleFiles } from "../support/capsules.ts";
import { serveLoopback } from "../support/loopback.ts";
import { expect, MODES, slowIf, test } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { press } from "./visitor-app.ts";

const SERVER = `name: "Own address",
  endpoints: {
    names: endpoint({ method: "POST", path: "/api/names" }, (_ctx, req) => json({
      "req.url": new URL("/join/x", req.url).href,
      "req.url's origin": new URL(req.url).origin + "/join/x",
      "Host": "http://" + req.headers.get("host") + "/join/x",
      "Origin": req.headers.get("origin") + "/join/x",
    })),
    form: endpoint({ method: "POST", path: "/api/form" }, async (ctx, req) =>
      redirect(new URLSearchParams(await req.text()).get("to") + "?guest=" + ctx.auth.isGuest)),
  }`;

const client = (elsewhere: string) => `import { Link } from "lakebed/client";
import { useState } from "preact/hooks";

const anchor = (id: string) => document.getElementById(id) as HTMLAnchorElement;
function changed(url: URL) { url.pathname = "/join/x"; return url.href; }

async function names() {
  const { origin, protocol, host } = window.location;
  const here = { location };
  const { location: renamed, innerWidth } = window;
  const fromServer = await (await fetch("/api/names", { method: "POST" })).json();
  const before = { ...fromServer,
    "location.origin": location.origin + "/join/x",
    "destructured": origin + "/join/x",
    "host": protocol + "//" + host + "/join/x",
    "window.origin": window.origin + "/join/x",
    "document.location": document.location.origin + "/join/x",
    "renamed": innerWidth && renamed.origin + "/join/x",
    "shorthand": here.location.origin + "/join/x",
    "URL on origin": new URL("/join/x", location.origin).href,
    "URL on href": new URL("/join/x", globalThis?.location.href).href,
    "URL's origin": new URL(location.href).origin + "/join/x",
    "URL's pathname": changed(new URL(String(location))),
    "a.href": anchor("plain").href,
    "Link": anchor("routed").href,
  };
  history.pushState(null, "", "/join/x");
  return { ...before, "href": location.href, "pathname": location.origin + location.pathname, "document.URL": document.URL, "baseURI": document.baseURI };
}

const ACTIONS: Record<string, () => unknown> = {
  Names: names,
  Attribute: () => anchor("plain").getAttribute("href"),
  Local: () => [{ location: "Lisbon" }].map(({ location }) => ({ location }).location + location.length),
  assign: () => location.assign("${elsewhere}"),
  replace: () => window.location.replace("${elsewhere}"),
  href: () => { location.href = "${elsewhere}"; },
  window: () => { window.location = "${elsewhere}" as string & Location; },
  bare: () => { location = "${elsewhere}" as string & Location; },
  top: () => { window.top!.location.href = "${elsewhere}"; },
  open: () => { open("${elsewhere}", "_self"); },
  Hash: () => { location.hash = "part"; return location.hash; },
};

export function App() {
  const [result, setResult] = useState("");
  return (
    <main>
      <h1>At {location.pathname + location.search}</h1>
      <output>{result}</output>
      {Object.entries(ACTIONS).map(([name, run]) => <button onClick={async () => setResult(JSON.stringify(await run()))}>{name}</button>)}
      <a id="plain" href="/join/x">Plain</a> <Link id="routed" to="/join/x">Routed</Link>
      <form method="post" action="${elsewhere}"><button name="to" value="pay">post</button></form>
      <form action="${elsewhere}"><button>get</button></form>
      <form method="post" action="/api/form"><button name="to" value="${elsewhere}">redirect</button><button name="to" value="/thanks">Thanks</button></form>
      <form action="/search"><button name="q" value="tea">Search</button></form>
    </main>
  );
}`;

let elsewhere: Awaited<ReturnType<typeof serveLoopback>>;
test.beforeAll(async () => {
  const headers = { "content-type": "text/html", "x-frame-options": "DENY" };
  elsewhere = await serveLoopback(
    async (request) => new Response(`<h2>Elsewhere ${await request.text()}</h2>`, { headers }),
    [],
  );
});
test.afterAll(() => elsewhere.stop());

for (const mode of Object.keys(MODES)) {
  test.describe(`an app in its ${mode}`, () => {
    let live: Awaited<ReturnType<typeof shipped>>;
    test.beforeAll(async ({ builders }) => {
      live = await shipped(
        builders[mode],
        capsuleFiles(SERVER, { "client/index.tsx": client(`${elsewhere.origin}/`) }),
      );
    });

    for (const place of ["a live app", "Preview"] as const) {
      test(`names its own address, as ${place}`, slowIf(place === "Preview"), async ({ page, context, browser }) => {
        const app = await live.open(page, place);
        await press(app, "Names");
        await expect(app.locator("output")).toContainText("baseURI");
        const names = JSON.parse(await app.locator("output").textContent());
        // What the browser's own menu copies.
        names.copied = await app.getByText("Plain").evaluate((a) => new URL(a.attributes.href.value, a.baseURI).href);
        const link = place === "Preview" ? names.href : `${live.siteUrl}join/x`;
        expect(names).toEqual(Object.fromEntries(Object.keys(names).map((way) => [way, link])));

        const other = await (place === "Preview" ? context : browser).newPage();
        await other.goto(link);
        const opened = place === "Preview" ? other.frameLocator("iframe") : live.appIn(other);
        await expect(opened.getByRole("heading")).toHaveText("At /join/x");
        await other.close();

        for (const [name, result] of Object.entries({ Attribute: "/join/x", Local: ["Lisbon6"], Hash: "#part" })) {
          await press(app, name);
          await expect(app.locator("output")).toHaveText(JSON.stringify(result));
        }
        await press(app, "Search");
        await expect(app.getByRole("heading")).toHaveText("At /search?q=tea");
        await press(app, "Thanks");
        await expect(app.getByRole("heading")).toHaveText("At /thanks?guest=true");
      });
    }

    test("leaves for another site, whichever way it asks", async ({ page }) => {
      for (const way of ["assign", "replace", "href", "window", "bare", "top", "open", "get", "redirect", "post"]) {
        await press(await live.open(page, "a live app"), way);
        await expect(page.getByRole("heading"), way).toContainText(way === "post" ? "Elsewhere to=pay" : "Elsewhere");
      }
    });

    test("leaves Preview in a new tab, and the workbench stays", { tag: "@slow" }, async ({ page, context }) => {
      const app = await live.open(page, "Preview");
      for (const way of ["assign", "post"]) {
        const [tab] = await Promise.all([context.waitForEvent("page"), press(app, way)]);
        await expect(tab.getByRole("heading")).toContainText("Elsewhere");
        await tab.close();
      }
      await expect(app.getByRole("heading")).toHaveText("At /");
    });
  });
}
