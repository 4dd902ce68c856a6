import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { offerBrowser } from "../../src/cli/browser/server.ts";
import { capsuleFiles, movedUp, todoFiles } from "../support/capsules.ts";
import { findProgram } from "../support/engines/programs.ts";
import { importFiles } from "../support/imports.ts";
import { startProduct } from "../support/product.ts";
import { bash, MODEL_KEY, startScriptedModel, TODO_PLAN } from "../support/scripted-model.ts";
import { openProject } from "./builder-page.ts";
import { boardFiles } from "./real-board.ts";
import { ask, expect, FINDS_BROWSER, MODEL, startOperatorsBrowser, test, writes } from "./real-builder.ts";

const client = (body: string, above = "") => `import { Link, NotFound, Route, Routes, useAuth } from "capsule/client";
import { useEffect, useState } from "preact/hooks";
${above}
export function App() { ${body} }`;

const appOf = (body: string, others = {}, server = "") =>
  movedUp(capsuleFiles(server, { "client/index.tsx": client(body), ...others }));

const printed = async (project, command: string) => {
  const { stdout, stderr, exitCode } = await project.exec(command);
  return `${stdout}${stderr}[${exitCode}]`;
};

/** A TCP port and a UDP port that count what reaches them. */
async function listen() {
  const reached = [];
  const tcp = createServer((socket) => reached.push("tcp") && socket.destroy()).listen(0, "127.0.0.1");
  const udp = createSocket("udp4", () => reached.push("udp")).bind(0, "127.0.0.1");
  await Promise.all([once(tcp, "listening"), once(udp, "listening")]);
  const [web, stun] = [tcp, udp].map((server) => `127.0.0.1:${server.address().port}`);
  return { reached, web, stun, stop: () => [tcp, udp].map((server) => server.close()) };
}

async function usesBoard({ owner }, hasOwnOrigin: boolean) {
  const project = await owner.createProject({ files: boardFiles() });
  const steps = `drag "Paint the shed" Done type Title aB upload Attach "notes/Café menu.txt" wait 30000`;
  const seen = JSON.parse(
    await project.run(`browse --real --json --as Ann ${steps} click Export click Elsewhere shot 375`),
  );
  expect(seen.outline).toMatch(/^heading "Board of Ann"\nKeys: aB\. Said: Café menu.txt holds soup\. Seconds: 3\d\./);
  expect(seen.outline).toContain(`Own origin: ${hasOwnOrigin}\nheading "To do"\nheading "Done"\nPaint the shed\n`);
  expect(seen.events).toEqual(["Downloaded cards.csv: a,b", "The page went to https://example.com/x"]);
  expect(seen.notes).toEqual([
    'At 375 px the page scrolls sideways by 225 px, since <div class="w-[600px]"> "Wide" sticks out',
    expect.stringContaining("Screenshot 1 is of / at 375 px, where it is 740 px high"),
    expect.stringMatching(/^Accessibility: .*contrast.*Faint/),
  ]);
  const picture = await owner.request(`${project.path}/screenshots/${seen.screenshots[0].id}`);
  expect(Buffer.from(await picture.arrayBuffer()).toString("latin1", 6, 10)).toBe("JFIF");

  expect(await printed(project, "browse --real click Sign reload click Break click Cover click Save")).toMatch(
    /Board of Tester.*\nclient\/index.tsx:43:\d+: SyntaxError.*\nCannot click "Save": it is covered by <div class="fixed inset-0"> "Veil"\n\[1\]$/s,
  );
  return project;
}

async function reachesNothing({ owner }) {
  const { reached, web, stun, stop } = await listen();
  const inWorker = `new WebSocket("ws://${web}/w"); fetch("http://${web}/w").catch(() => {});`;
  const body = `useEffect(() => {
      void fetch("http://${web}/a");
      new WebSocket("ws://${web}/b");
      new EventSource("http://${web}/c");
      navigator.sendBeacon("http://${web}/d");
      new Worker(URL.createObjectURL(new Blob([${JSON.stringify(inWorker)}])));
      const frame = document.body.appendChild(document.createElement("iframe"));
      try {
        const peer = new (frame.contentWindow as any).RTCPeerConnection({ iceServers: [{ urls: "stun:${stun}" }] });
        peer.createDataChannel("a");
        void peer.setLocalDescription();
      } catch {}
    }, []);
    return <form action="http://${web}/e" target="_blank"><link rel="preconnect" href="http://${web}" /><img alt="Far" src="http://${web}/f" /><iframe title="Far" src="http://${web}/g" /><button>Send</button></form>;`;
  const project = await owner.createProject({ files: appOf(body) });
  const seen = JSON.parse(await project.run("browse --real --json click Send shot"));
  stop();
  expect(seen.unchecked).toEqual(expect.arrayContaining([`requests to ${web}`, `sockets to ${web}`]));
  expect(reached).toEqual([]);
}

test("browse --real drags, types, uploads and takes pictures, at the app's own host", async ({ checking }) => {
  const project = await usesBoard(checking, true);
  expect(await printed(project, "browse --real --as Bo click Who")).toBe('/api/who ""\n{"name":"Bo"}\n[0]');
  expect(await printed(project, "browse --real click Save")).toMatch(/not sent: the field "Title" is required\n\[0\]$/);
  expect(await printed(project, "browse shot")).toContain("shot needs a real browser: use browse --real");
  expect(await printed(project, "browse --real upload Attach nope.txt")).toContain("There is no file nope.txt");
  expect(await printed(project, "browse --real --as Ann upload Attach sample.png")).toContain("sample.png holds");
  expect(await printed(project, "browse --real shot 5")).toContain("shot takes a width from 240 to 1920");
  expect(await project.run("db")).not.toContain("Done");
});

test("it does the same in a frame, in a browser that the operator names", { tag: "@slow" }, ({ operators }) =>
  usesBoard(operators, false).then(() => {}),
);

test("an app reaches no other address from the browser that the builder starts", ({ checking }) =>
  reachesNothing(checking));

test("nor from a browser that the operator names", ({ operators }) => reachesNothing(operators));

test("the builder's browser has no WebRTC or sockets, whatever runs in it", async ({ page }) => {
  const { reached, web, stun, stop } = await listen();
  const call = async ({ web, stun }) => {
    const turn = { urls: `turn:${web}?transport=tcp`, username: "a", credential: "b" };
    const peer = new RTCPeerConnection({ iceServers: [{ urls: `stun:${stun}` }, turn] });
    peer.createDataChannel("a");
    await peer.setLocalDescription();
    await new Promise((resolve) => {
      new WebSocket(`ws://${web}`).onclose = () => setTimeout(resolve, 1000);
    });
  };
  const url = await offerBrowser(findProgram("Chromium"), join(mkdtempSync(join(tmpdir(), "offered-")), "b"), 0.1);
  await expect(chromium.connectOverCDP(new URL("/guess", url).href)).rejects.toThrow("404");
  const sealed = await chromium.connectOverCDP(url);
  await (await sealed.newPage()).evaluate(call, { web, stun });
  await sealed.close();
  expect(reached).toEqual([]);

  await page.evaluate(call, { web, stun });
  await expect.poll(() => new Set(reached)).toEqual(new Set(["tcp", "udp"]));
  stop();
});

const PAGE_TEST = `import { createTestApp, expect, it } from "capsule/testing";
it("counts", async () => {
  const page = await createTestApp().guest().open("/count");
  await page.getByRole("button", { name: "Add" }).click();
  await expect(page.getByText("Count 1")).toBeVisible();
});`;

/** Each fault shows only in a browser, only to one user, or only at one width. */
const site = (isBroken: boolean) => {
  const fault = (code: string) => (isBroken ? code : "");
  const pages = `function Count() {
    const [count, setCount] = useState(0);
    return <div class="relative"><button onClick={() => setCount(count + 1)}>Add</button><p>Count {count}</p>${fault('<div class="absolute inset-0" />')}</div>;
  }
  function Admin() {
    const { isSignedIn } = useAuth();
    ${fault('if (isSignedIn && innerWidth < 500) throw new Error("No room");')}
    return <p>Admin {String(isSignedIn)} {new Date(0).getHours() === 0 || (null as any).zone}</p>;
  }`;
  const body = `const [isOpen, open] = useState(false);
    const { isSignedIn } = useAuth();
    const nav = <nav><a href="#terms" onClick={(event) => { event.preventDefault(); open(true); }}>Terms {isOpen && "are short"}</a> <Link to="/mine">Mine</Link> <a href="/api/feed">Feed</a> <Link to="/count">Count</Link> <Link to="/admin">Admin</Link> <a href="/wide">Wide</a> <a href="#end">End</a> <Link to="/empty">Empty</Link>${fault('<Link to="/pricing">Pricing</Link> <Link to="/rooms/gone">Room</Link> <a href="#faq">FAQ</a>')}</nav>;
    return <Routes>
      <Route path="/" element={<main>{nav}<p id="end" class="text-stone-300">Faint</p><img alt="Far" src="https://example.com/a.png" /></main>} />
      <Route path="/count" element={<Count />} />
      <Route path="/admin" element={<Admin />} />
      <Route path="/wide" element={<p class="${fault("w-[500px]")}">Table${fault('<img alt="Logo" src="/logo.png" />')}</p>} />
      <Route path="/empty" element={<p class="${fault("hidden md:block")}">Hello</p>} />
      {isSignedIn && <Route path="/mine" element={<p>Mine</p>} />}
      <Route path="/rooms/:name" element={<NotFound />} />
      <Route path="*" element={<p>Not found</p>} />
    </Routes>;`;
  const server = `endpoints: { feed: endpoint({ method: "GET", path: "/api/feed" }, () => json(JSON.parse("[${fault("[")}]"))) }`;
  return movedUp(capsuleFiles(server, { "client/index.tsx": client(body, pages), "a.test.ts": PAGE_TEST }));
};

async function repairsSite({ owner, model }) {
  const project = await owner.createProject();
  model.play(writes(site(true)), { text: "Done" }, writes(site(false)), { text: "Mended" });
  const run = await ask(owner, project);
  const told = model.requests[2].messages.at(-1).text.split("\n\n")[1];
  expect(
    told
      .split(/\n?\[real browser\] /)
      .slice(1)
      .sort(),
  ).toEqual([
    expect.stringMatching(
      /^An uncaught error: client\/index.tsx:\d+:\d+: No room\nSeen on \/admin as Owner at 375 px$/,
    ),
    expect.stringMatching(/^The link "FAQ" to \/#faq names nothing on \/\n/),
    expect.stringMatching(/^The link "Feed" to \/api\/feed is answered with 500/),
    'The link "Pricing" to /pricing leads to no page of the app\nSeen on /',
    'The link "Room" to /rooms/gone leads to no page of the app\nSeen on /',
    expect.stringMatching(/^The page asks for \/logo.png, which the app does not have\nSeen on \/wide/),
    "The page is blank\nSeen on /empty as Owner at 375 px; /empty as guest at 375 px",
    expect.stringMatching(
      /^The page scrolls sideways, since <p class="w-\[500px\]"> .*\nSeen on \/wide as Owner at 375 px; \/wide as guest at 375 px$/,
    ),
    expect.stringMatching(
      /^This test passes on the simulated page, and fails in a real browser: a.test.ts > counts\na.test.ts:4.*covered by <div class="absolute inset-0">/s,
    ),
  ]);
  expect(model.requests[2].messages.at(-1).text).toMatch(/These fail nothing.*Accessibility: .*contrast/s);
  expect(run).toMatchObject({
    verified: true,
    evidence: { browser: expect.stringMatching(/^Chrome \d+$/), hasTests: true },
  });
  expect(run.warnings).toEqual([
    "Unchecked, since the browser of the checks has no network: requests to example.com",
    expect.stringMatching(/^Accessibility: .*contrast.*On \/: .*Faint/),
  ]);
  return { project, run };
}

test("what breaks in a browser goes back to the model, and the card shows what was seen", async ({
  page,
  checking,
}) => {
  const { project, run } = await repairsSite(checking);
  await openProject(page, checking.product.link, project);
  const card = page.getByRole("region", { name: "Checks" });
  await expect(card).toContainText(
    new RegExp(`^Verified.*Checked in ${run.evidence.browser}\\.Guest, 1280 pxGuest, 375 px`),
  );
  await expect(card.getByRole("img", { name: "Screenshot of /: Guest, 1280 px" })).toHaveJSProperty(
    "naturalWidth",
    1280,
  );

  checking.model.play({ calls: [bash("browse /count --real shot 375")] }, { text: "It looks fine" });
  await ask(checking.owner, project);
  const sent = JSON.stringify(checking.model.requests[1].body);
  expect(sent.match(/data:image\/jpeg;base64,/g)).toHaveLength(1);
  await expect(page.getByRole("img", { name: "Screenshot of /count: Guest, 375 px" })).toHaveJSProperty(
    "naturalWidth",
    375,
  );
  await expect(card.last()).toContainText(/^Nothing changed.*This run changed no file\./);
});

test("a framed app is held to the same", { tag: "@slow" }, ({ operators }) => repairsSite(operators).then(() => {}));

const SCROLLING = appOf('return <p class="w-[500px]">Wide</p>;');

test("a failure in the browser outlasts a run that changes nothing, and stops the pipeline's deploy", async ({
  checking: { owner, model },
}) => {
  model.play(
    { text: JSON.stringify(TODO_PLAN) },
    writes(SCROLLING),
    { text: "Done" },
    { text: "Done" },
    { text: "Fine" },
  );
  const headers = { "x-model-key": MODEL_KEY, "idempotency-key": "scrolling" };
  const { runId } = await owner.json("POST", "/v1/apps", { prompt: "A list", model: MODEL }, headers);
  const read = () => owner.json("GET", `/v1/apps/${runId}`);
  await expect.poll(async () => (await read()).status, { timeout: 110_000 }).toBe("failed");
  const { error, url, projectId } = await read();
  expect([error, url]).toEqual([expect.stringContaining("scrolls sideways"), undefined]);

  model.play({ text: "All is well" });
  expect(await ask(owner, owner.project(projectId))).toMatchObject({
    verified: false,
    error: expect.stringMatching(/as they did before this run.*scrolls sideways/s),
  });
});

test("what an import came with, or what needs another site's script, starts no repair", { tag: "@slow" }, async ({
  checking: { owner, model },
}) => {
  model.play(writes({ "NOTES.md": "Notes" }), { text: "Done" });
  expect(await ask(owner, await importFiles(owner, SCROLLING))).toMatchObject({
    verified: false,
    warnings: [expect.stringMatching(/came with 1 problem in a real browser.*scrolls sideways/)],
  });

  const map = `useEffect(() => {
    const script = Object.assign(document.createElement("script"), { src: "https://example.com/map.js" });
    script.onerror = () => (window as any).L.map();
    document.head.append(script);
  }, []); return <p>Map</p>;`;
  model.play(writes(appOf(map)), { text: "Done" }, { text: "It needs the map's script" });
  const run = await ask(owner, await owner.createProject());
  expect([run.verified, run.error, run.warnings[0]]).toEqual([
    false,
    undefined,
    expect.stringContaining("it may need another site"),
  ]);
});

test("a model that refuses pictures gets the findings as text, and no picture holds a secret", async ({
  checking: { owner, model },
}) => {
  const project = await owner.createProject({ files: SCROLLING });
  const shoot = (width: number) => ({ calls: [bash(`browse --real shot ${width}`)] });
  const blind = { status: 400, body: { error: { message: "This model does not support image input" } } };
  model.play(shoot(375), blind, shoot(400), { text: "It is too wide" });
  expect(await ask(owner, project, { model: model.choice })).toMatchObject({ status: "done", warnings: [] });
  expect(JSON.stringify(model.requests[3].body)).not.toContain("data:image");
  expect(model.results()[1]).toMatch(/At 400 px the page scrolls sideways by 100 px.*screenshot is not shown to you/s);

  await owner.json("PUT", `${project.path}/secrets/TOKEN`, { value: `a-very-secret-value-${"0".repeat(40)}` });
  const body =
    'const [text, set] = useState(""); useEffect(() => void fetch("/api/key").then((r) => r.text()).then(set), []); return <p class="w-[2000px]">Key {text}</p>;';
  // Only a lakebed/* app's checks have its real secrets.
  await project.write(
    capsuleFiles(
      'endpoints: { key: endpoint({ method: "GET", path: "/api/key" }, (ctx) => text(ctx.env.TOKEN ?? "")) }',
      {
        "client/index.tsx": `import { useEffect, useState } from "preact/hooks"; export function App() { ${body} }`,
      },
    ),
  );
  const output = await printed(project, "browse --real shot");
  expect(output).toContain("Cannot shot: the page shows one of the app's secrets");
  expect(output).not.toContain("very-secret");
});

test("a check outlasts a crash, is owed after Stop, and is no pass when its browser dies", {
  tag: "@slow",
}, async () => {
  const [model, browser] = await Promise.all([startScriptedModel(), startOperatorsBrowser()]);
  const product = await startProduct({ ...model.settings, BROWSER_CDP_URL: browser.url, OPENCODE_ZEN_KEY: MODEL_KEY });
  const { owner } = product;
  const hasPage = async () => (await (await fetch(`${browser.url}/json/list`)).text()).includes("app.test");
  const isChecking = () => expect.poll(hasPage, { timeout: 60_000, intervals: [20] }).toBe(true);
  try {
    const body = { text: "Go", model: MODEL };
    const crashed = await owner.createProject();
    model.play(writes(appOf("return <p>Sound</p>;")), { text: "Done" });
    const first = await owner.json("POST", `${crashed.path}/messages`, body);
    await isChecking();
    await product.crashAndRestart({}, () => expect.poll(hasPage).toBe(false));
    await expect
      .poll(() => owner.json("GET", `${crashed.path}/runs/${first.runId}`), { timeout: 90_000 })
      .toMatchObject({ verified: true, evidence: { browser: expect.stringContaining("Chrome") } });

    const project = await owner.createProject();
    model.play(writes(SCROLLING), { text: "Done" }, { text: "All is well" });
    const { runId } = await owner.json("POST", `${project.path}/messages`, body, { "x-model-key": MODEL_KEY });
    await isChecking();
    await owner.json("POST", `${project.path}/runs/${runId}/stop`, {});
    expect(await ask(owner, project)).toMatchObject({ verified: false, error: expect.stringContaining("sideways") });

    await expect.poll(hasPage).toBe(false);
    model.play(writes({ "NOTES.md": "Notes" }), { text: "Done" });
    const [run] = await Promise.all([ask(owner, project), isChecking().then(browser.stop)]);
    expect(run).toMatchObject({ verified: false, warnings: [expect.stringContaining("unchecked in a real browser")] });
  } finally {
    await Promise.all([product.stop(), model.stop(), browser.stop()]);
  }
});

test("a page that hangs is named, and the browser goes on", { tag: "@slow" }, async ({ checking: { owner } }) => {
  const project = await owner.createProject({ files: boardFiles() });
  expect(await printed(project, "browse --real click Hang")).toMatch(/did not answer for 20 s.*endless loop\n\[1\]$/);
  expect(await project.run("browse --real")).toContain("Board of Guest");
});

test("the browser starts when needed, and ends when idle or with the builder", { tag: "@slow" }, async () => {
  const product = await startProduct({ ...FINDS_BROWSER, BROWSER_IDLE_SECONDS: "2" });
  const profiles = () =>
    readdirSync(product.dataDir, { recursive: true }).filter((path) => /^browser\/[^/]+$/.test(path));
  try {
    const project = await product.owner.createProject({ files: todoFiles() });
    expect(profiles()).toEqual([]);
    for (const _ of [1, 2]) {
      expect(await project.run('browse --real fill "New todo" Tea submit')).toContain('checkbox "Tea"');
      expect(profiles()).toHaveLength(1);
      await expect.poll(profiles).toEqual([]);
    }
    await project.run("browse --real");
    await product.crashAndRestart();
    expect(profiles()).toEqual([]);
    expect(await project.run("browse --real")).toContain("Todos of Guest");
  } finally {
    await product.stop();
  }
});

test("a browser that does not start is named, and the simulated page is then the whole check", {
  tag: "@slow",
}, async ({ page }) => {
  const folder = mkdtempSync(join(tmpdir(), "broken-browser-"));
  writeFileSync(join(folder, "google-chrome"), "#!/bin/sh\necho 'No usable sandbox' >&2; exit 1", { mode: 0o755 });
  const model = await startScriptedModel();
  const product = await startProduct({ ...model.settings, ...FINDS_BROWSER, PATH: `${folder}:${process.env.PATH}` });
  try {
    const project = await product.owner.createProject();
    model.play(writes(SCROLLING), { text: "Done" });
    await ask(product.owner, project);
    await openProject(page, product.link, project);
    await expect(page.getByRole("region", { name: "Checks" })).toContainText(
      /No real browser checked this app, only a simulated page\. No test covers the app\..*google-chrome did not start.*No usable sandbox/,
    );
  } finally {
    await Promise.all([product.stop(), model.stop()]);
  }
});

test("starting deletes a profile that was left, and nothing else in its folder", async () => {
  const dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
  const folder = join(dataDir, "browser");
  mkdirSync(join(folder, "capsule-builder-profile-left"), { recursive: true });
  writeFileSync(join(folder, "profile-notes.txt"), "Mine");
  const product = await startProduct(FINDS_BROWSER, undefined, dataDir);
  try {
    expect(readdirSync(folder)).toEqual(["profile-notes.txt"]);
  } finally {
    await product.stop();
  }
});
