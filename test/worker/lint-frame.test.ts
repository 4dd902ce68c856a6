import { expect, it } from "vitest";
import { FRAME_LACKS } from "../../src/protocol/frame-lacks.ts";
import { BLANK_CLIENT, capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

async function warningsIn(files) {
  const project = await owner.createProject({ files });
  const { diagnostics } = JSON.parse((await project.exec("lint --json")).stdout);
  return diagnostics.filter(({ code }) => code === "frame");
}

const client = (lines: string[]) => capsuleFiles("", { "client/index.tsx": [...lines, BLANK_CLIENT].join("\n") });
const linesOf = (found) => found.map(({ line }) => line);
const eachLineOf = (lines: string[], first = 1) => lines.map((_, index) => index + first);

it("warns of each thing that a frame lacks, by name and with a way round", async () => {
  const names = [...FRAME_LACKS.window, ...FRAME_LACKS.navigator.map((name) => `navigator.${name}`), "document.cookie"];
  const found = await warningsIn(client(names.map((name) => `console.log(${name});`)));
  expect(found).toEqual(
    names.map((name, index) => ({
      path: "client/index.tsx",
      line: index + 1,
      column: 13,
      severity: "warning",
      code: "frame",
      message: expect.stringMatching(`${name} does not work: \\w.*APPS_DOMAIN`),
    })),
  );
});

it("follows the other ways to write a use", async () => {
  const lines = [
    'window.indexedDB.open("a");',
    '(globalThis as Window & typeof globalThis)["caches"].open("a");',
    'if ("serviceWorker" in navigator) window.navigator?.serviceWorker?.register("/sw.js");',
    "const { mediaDevices: devices } = navigator; devices.getUserMedia();",
    "const nav = navigator; nav.locks.query();",
    'document.cookie = "a=1";',
    'export const Bell = () => <button onClick={() => new Notification("Hi")}>Ring</button>;',
    `console.log(\`https://\${location.hostname}/join\`);`,
    'console.log(location.protocol + "//" + document.location.hostname);',
    `const { hostname } = window.location; console.log(\`\${hostname}/join\`);`,
    'console.log(new URL(location.href).hostname + "/join");',
  ];
  expect(linesOf(await warningsIn(client(lines)))).toEqual(eachLineOf(lines));
});

it("passes over prose, types, tests for a feature and a person's own names", async () => {
  const files = client([
    'import { caches } from "./own";',
    "// indexedDB and document.cookie",
    'export const Help = () => <p title="navigator.locks">No Notification, {caches.size} caches</p>;',
    "export let channel: BroadcastChannel | undefined;",
    'export const can = "Notification" in window && typeof indexedDB !== "undefined" && !navigator.locks;',
    "export const sizeOf = (navigator: { storage: number }, { cookieStore = 1 }) => navigator.storage + cookieStore;",
    "export const row = { indexedDB: 1, cookie: 2 }.indexedDB;",
    "function Notification() { return <p />; } export const Toast = () => <Notification />;",
    `export const isLocal = location.hostname === "localhost" || \`On \${location.hostname}: yes\`;`,
    `export const icon = (link: string) => \`https://\${new URL(link).hostname}/favicon.ico\`;`,
    'localStorage.setItem("a", location.origin + "/join"); navigator.geolocation.getCurrentPosition(print);',
  ]);
  expect(await warningsIn({ ...files, "client/own.ts": "export const caches = new Map();" })).toEqual([]);
});

it("keeps a person's own name to its function", async () => {
  const lines = ["export const a = (caches: number) => caches;", 'export const b = () => caches.open("a");'];
  expect(linesOf(await warningsIn(client(lines)))).toEqual([2]);
});

it("warns of an endpoint's cookies and hostname, and not of cookies for other sites", async () => {
  const uses = [
    '(_, req) => req.headers.get("Cookie")',
    '() => empty({ headers: { "Set-Cookie": "a=1" } })',
    '() => { const headers: Record<string, string> = {}; headers["set-cookie"] = "a=1"; return empty({ headers }); }',
    `(_, req) => \`https://\${new URL(req.url).hostname}/join\``,
  ];
  const others = [
    'async () => (await fetch("https://other.test", { headers: { cookie: "a=1" } })).headers.get("set-cookie")',
    '(_, req) => req.query.get("cookie")',
  ];
  const endpoints = [...uses, ...others].map((use, n) => `\ne${n}: endpoint({ method: "GET", path: "/${n}" }, ${use})`);
  const found = await warningsIn(capsuleFiles(`endpoints: {${endpoints}}`));
  expect(linesOf(found)).toEqual(eachLineOf(uses, 4));
  expect(found[0].message).toContain("ctx.auth");
});

it("still deploys, and says nothing once the target gives the app an origin", async () => {
  const project = await owner.createProject({ files: client(['export const open = () => indexedDB.open("a");']) });
  expect(await project.run("lint")).toContain("0 errors, 1 warning.");
  expect(await project.run("deploy")).toContain("Deployed: ");
  expect(await project.run("cat /docs/browser.md")).toContain("These are absent: cookies");
  await owner.json("PUT", `${project.path}/target`, { target: "lakebed" });
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("cat /docs/browser.md")).toMatch(/All of the web works[\s\S]*Preview is a sandboxed frame/);
});

it("checks a deploy for the target that it names", async () => {
  const page = "export const App = () => <p>{typeof indexedDB.open}</p>;";
  const project = await owner.createProject({ files: capsuleFiles("", { "client/index.tsx": page }) });
  await owner.json("PUT", `${project.path}/target`, { target: "lakebed" });
  await project.run("browse");
  expect((await project.exec("deploy --target builtin")).stdout).toMatch(/indexedDB[\s\S]*Not deployed: browse failed/);
});
