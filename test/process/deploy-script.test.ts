import { globSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { CLOUDFLARE_TOKEN, startCloudflare } from "../support/cloudflare.ts";
import { runProgram } from "../support/program.ts";

let cloudflare: Awaited<ReturnType<typeof startCloudflare>>;
let home: string;

beforeEach(async () => {
  cloudflare = await startCloudflare();
  home = mkdtempSync(join(tmpdir(), "déploy script "));
});

afterEach(() => {
  cloudflare.stop();
  rmSync(home, { recursive: true });
  expect(cloudflare.faults).toEqual([]);
});

/** The real script and the real wrangler. A home of its own keeps a developer's login out of it. */
const deploy = (args: string[] = [], env: Record<string, string> = { CLOUDFLARE_API_TOKEN: CLOUDFLARE_TOKEN }) =>
  runProgram(["./deploy.sh", "--url", cloudflare.origin, "--data", join(home, "data"), "--wait", "0", ...args], {
    HOME: home,
    npm_config_registry: "https://user:secret@mirror.example.test/npm/",
    ...cloudflare.env,
    ...env,
  });

/** Leaves what `wrangler login` would, and gives the environment that finds it. */
function logIn() {
  mkdirSync(join(home, ".config/.wrangler/config"), { recursive: true });
  const login = `oauth_token = "${CLOUDFLARE_TOKEN}"\nexpiration_time = "2999-01-01T00:00:00Z"\nrefresh_token = "x"\nscopes = []\n`;
  writeFileSync(join(home, ".config/.wrangler/config/default.toml"), login);
  return { XDG_CONFIG_HOME: join(home, ".config") };
}

const ownerKey = () => cloudflare.state.secrets.get("OWNER_KEY");

it("uploads the Worker, creates the owner key once, and prints the sign-in link", async () => {
  const first = await deploy();
  const key = ownerKey();
  expect(first).toMatchObject({ code: 0, output: expect.stringContaining(`${cloudflare.origin}/#key=${key}\n`) });
  expect(first.output).toContain("Cloudflare serves it at https://capsule-builder.tests.workers.dev\n");
  expect(key).toMatch(/^[0-9a-f]{48}$/);
  const [{ metadata, modules }] = cloudflare.state.uploads;
  expect(Object.keys(modules).sort()).toEqual(readdirSync("dist/worker").sort());
  expect(modules["bindings_wasm_bg.wasm"]).toBe("application/wasm");
  expect(metadata.migrations.steps[0].new_sqlite_classes).toContain("Session");
  expect(metadata.migrations.steps[1].new_sqlite_classes).toEqual(["Package"]);
  expect(metadata.bindings).toContainEqual({
    type: "plain_text",
    name: "NPM_REGISTRY",
    text: "https://mirror.example.test/npm/",
  });
  expect(metadata.compatibility_flags).toContain("global_fetch_strictly_public");
  expect(metadata.observability).toMatchObject({ enabled: false });
  expect(metadata.keep_bindings).toEqual(expect.arrayContaining(["plain_text", "secret_text"]));
  const keyFile = join(home, "data/deployed", readdirSync(join(home, "data/deployed"))[0]);
  expect([readFileSync(keyFile, "utf8"), statSync(keyFile).mode & 0o777]).toEqual([`${key}\n`, 0o600]);

  const second = await deploy([], { CLOUDFLARE_WORKER_API_TOKEN: CLOUDFLARE_TOKEN });
  expect(second).toMatchObject({ code: 0, output: expect.stringContaining(`/#key=${key}\n`) });
  expect(ownerKey()).toBe(key);
  expect(first.output + second.output).not.toContain(CLOUDFLARE_TOKEN);
});

it("stores the settings for mail as secrets, and refuses a server that Cloudflare cannot reach", {
  tags: ["slow"],
}, async () => {
  const withServer = (server: string) =>
    deploy([], {
      CLOUDFLARE_API_TOKEN: CLOUDFLARE_TOKEN,
      SMTP_URL: `smtp://me:hunter22@${server}`,
      MAIL_FROM: "a@b.test",
    });
  expect(await withServer("localhost:1025")).toMatchObject({
    code: 1,
    output: expect.stringContaining("cannot reach"),
  });
  expect(await withServer("mail.test:25")).toMatchObject({ code: 1, output: expect.stringContaining("port 25") });
  expect(cloudflare.state.uploads).toEqual([]);
  expect(await withServer("mail.test")).toMatchObject({ code: 0, output: expect.not.stringContaining("hunter22") });
  expect(Object.fromEntries(cloudflare.state.secrets)).toMatchObject({
    SMTP_URL: "smtp://me:hunter22@mail.test",
    MAIL_FROM: "a@b.test",
  });
});

it("keeps a key that this machine lacks, until --new-key", async () => {
  cloudflare.state.secrets.set("OWNER_KEY", "a-key-from-another-machine");
  expect(await deploy()).toMatchObject({ code: 0, output: expect.stringContaining("this machine has no copy") });
  expect(ownerKey()).toBe("a-key-from-another-machine");
  expect((await deploy(["--new-key"])).output).toContain(`/#key=${ownerKey()}\n`);
  expect(ownerKey()).not.toBe("a-key-from-another-machine");
});

it("takes wrangler's login, and a first key from OWNER_KEY", { tags: ["slow"] }, async () => {
  const done = await deploy([], { ...logIn(), OWNER_KEY: "my own key, long enough" });
  expect(done).toMatchObject({ code: 0, output: expect.stringContaining("/#key=my%20own%20key%2C%20long%20enough\n") });
});

it.each([
  ["no subdomain", { hasSubdomain: false }, /no workers\.dev subdomain yet \(error 10063\)\. Open the Workers page/],
  ["a weak token", { mayEditScripts: false }, /needs the permission Workers Scripts: Edit/],
  ["a builder that does not answer", { serves: false }, /failed its check: It answered 404\nRun: npm run doctor/],
])("explains %s, and claims no success", { tags: ["slow"] }, async (_, account, advice) => {
  Object.assign(cloudflare.state, account);
  const { code, output } = await deploy();
  expect([code, output]).toEqual([1, expect.stringMatching(advice)]);
  expect(output).not.toMatch(/is deployed|#key=/);
});

it("says how to sign in when there are no credentials", { tags: ["slow"] }, async () => {
  expect(await deploy([], {})).toMatchObject({ code: 1, output: expect.stringContaining("`npx wrangler login`") });
});

it("reports the size in a dry run, with no credentials and no upload", { tags: ["slow"] }, async () => {
  expect(await deploy(["--dry-run"], {})).toMatchObject({
    code: 0,
    output: expect.stringMatching(/size is [\d.]+ KiB \/ gzip/),
  });
  expect(cloudflare.state.uploads).toEqual([]);
});

// One test deploys four times, and each deploy starts wrangler up to five times.
describe("--apps-domain", { timeout: 300_000 }, () => {
  const ROUTE = { pattern: "*.example.test/*", script: "capsule-builder" };
  const RECORD = { type: "AAAA", name: "*.example.test", content: "100::", proxied: true };
  const ADD_ROUTE = "Under Workers Routes, add: Route *.example.test/*, Worker capsule-builder.";
  const ADD_RECORD = "Type AAAA, Name *.example.test, IPv6 address 100::, Proxy status Proxied.";
  const WORKS = { code: 0, output: expect.stringContaining("The apps' domain works") };

  const site = (name: string, proxied = true) => ({ type: "A", name, content: "203.0.113.7", proxied });
  const setUp = (domain = "example.test", env?: Record<string, string>) => deploy(["--apps-domain", domain], env);
  const appsDomain = () => cloudflare.state.secrets.get("APPS_DOMAIN");

  /** The script's last step alone, on a Worker that is there already. The steps before it start wrangler three times. */
  function lastStep(origin = cloudflare.origin) {
    cloudflare.state.uploads.push({ metadata: {}, modules: {} });
    const args = JSON.stringify([{ domain: "example.test", worker: "capsule-builder" }, { origin }, 0]);
    const script = `import { setAppsDomain } from "./src/cli/apps-domain.ts";
      import { runProgram } from "./src/cli/machine.ts";
      await runProgram(() => setAppsDomain(...${args}));`;
    const env = { HOME: home, CLOUDFLARE_API_TOKEN: CLOUDFLARE_TOKEN, ...cloudflare.env };
    return runProgram([process.execPath, "--input-type=module", "-e", script], env);
  }

  /** The output of a set-up that must have stopped short, and its steps before the last, which is to run it again. */
  function stoppedShort({ code, output }, domain = "example.test") {
    const steps = [...output.matchAll(/^ {2}\d\. (.*)/gm)].map(([, step]) => step);
    expect([code, appsDomain(), steps.pop()], output).toEqual([
      1,
      undefined,
      `Run this again with --apps-domain ${domain}`,
    ]);
    expect(output).not.toContain("domain works");
    expect(output).not.toContain(CLOUDFLARE_TOKEN);
    return { output, steps };
  }

  async function unfinished(domain = "example.test", env?: Record<string, string>) {
    const ended = await setUp(domain, env);
    expect(ended.output).toContain(`/#key=${ownerKey()}\n`);
    return stoppedShort(ended, domain);
  }
  const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

  it("sets up the wildcard once, keeps it through a plain deploy, and turns it off with none", {
    tags: ["slow"],
  }, async () => {
    const isSetUp = () => expect([cloudflare.zone.routes, cloudflare.zone.records]).toEqual([[ROUTE], [RECORD]]);
    expect(await setUp("Example.test.")).toMatchObject(WORKS);
    expect(cloudflare.state.events).toEqual(["set OWNER_KEY", "signed in", "set APPS_DOMAIN"]);
    isSetUp();
    expect(await setUp()).toMatchObject(WORKS);
    expect((await deploy()).code).toBe(0);
    expect(appsDomain()).toBe("example.test");
    isSetUp();
    expect(await setUp("none")).toMatchObject({
      code: 0,
      output: expect.stringContaining("delete its wildcard route"),
    });
    expect(appsDomain()).toBe("none");
  });

  it.each([
    ["*.example.test", "no scheme, port, path or wildcard"],
    ["", "no scheme, port, path or wildcard"],
    ["tests.workers.dev", "workers.dev has no wildcards"],
    ["localhost", "each visitor's own computer"],
    ["example", "Give a whole domain"],
  ])("refuses %j before it uploads", async (domain, reason) => {
    expect(await setUp(domain)).toMatchObject({ code: 1, output: expect.stringContaining(reason) });
    expect(cloudflare.state.uploads).toEqual([]);
  });

  it("lists the steps that a login cannot take, accepts them done by hand, and logs no token", async () => {
    cloudflare.zone.denied = ["read DNS", "edit DNS"];
    const { output, steps } = await unfinished("example.test", logIn());
    expect(output).toMatch(/wrangler's login may not do that.*DNS: Edit/);
    expect(steps).toEqual(saying("such as www.example.test", ADD_ROUTE, ADD_RECORD));
    expect(cloudflare.zone.routes).toEqual([]);

    Object.assign(cloudflare.zone, { routes: [ROUTE], records: [RECORD] });
    expect(await setUp("example.test", logIn())).toMatchObject(WORKS);
    const logs = globSync(join(home, ".config/.wrangler/logs/*")).map((file) => readFileSync(file, "utf8"));
    expect(logs).not.toEqual([]);
    expect(logs.join()).not.toContain(CLOUDFLARE_TOKEN);
  });

  it.each([
    ["edit routes", "permission Workers Routes: Edit", [ADD_ROUTE, ADD_RECORD]],
    ["edit DNS", "permission DNS: Edit", [ADD_RECORD]],
    ["read zone", "no zone that holds example.test", ["Zone: Read", "www", ADD_ROUTE, ADD_RECORD, "certificate"]],
  ])("says what is left when the token cannot %s", { tags: ["slow"] }, async (denied, reason, left) => {
    cloudflare.zone.denied = [denied];
    const { output, steps } = await unfinished();
    expect([output, ...steps]).toEqual(saying(reason, ...left));
    expect(cloudflare.zone.records).toEqual([]);
  });

  it.each([
    ["route", { routes: [{ ...ROUTE, script: "shop" }] }, "*.example.test/*, which runs the Worker shop"],
    ["record", { records: [site("*.example.test")] }, "A *.example.test, which leads to 203.0.113.7"],
    ["unproxied record", { routes: [ROUTE], records: [{ ...RECORD, proxied: false }] }, "is not proxied"],
    [
      "wider route",
      { routes: [{ pattern: "*example.test/*", script: "shop" }], records: [RECORD] },
      "narrow the route",
    ],
  ])("leaves somebody else's %s alone", async (_, zone, step) => {
    const before = structuredClone(Object.assign(cloudflare.zone, structuredClone(zone)));
    expect(stoppedShort(await lastStep()).steps).toEqual(saying(step));
    expect(cloudflare.zone).toEqual(before);
  });

  it("takes over no other site under the domain", async () => {
    const { zone } = cloudflare;
    zone.records = [site("example.test"), site("mail.example.test", false), site("build.example.test")];
    zone.records.push(site("api.example.test"), site("www.example.test"));
    zone.routes = [{ pattern: "api.example.test/*", script: "api" }];
    zone.customDomains = [
      { hostname: "build.example.test", service: "capsule-builder" },
      { hostname: "shop.example.test", service: "shop" },
    ];
    const { output, steps } = stoppedShort(await lastStep());
    expect(output).toContain("build.example.test will be an app's host, unless it is given as --url");
    expect(steps).toEqual(saying("Route www.example.test/*, Worker None", "Route shop.example.test/*, Worker None"));
    expect([zone.routes.length, zone.records.length]).toEqual([1, 5]);

    zone.routes.push({ pattern: "www.example.test/*" }, { pattern: "shop.example.test/*" });
    expect(await lastStep()).toMatchObject(WORKS);
  });

  it("needs the owner key for a builder whose own host is under the domain", async () => {
    // --url takes such a host only with https, which the stand-in does not speak.
    const { code, output } = await lastStep("https://build.example.test");
    expect([code, output]).toEqual([1, expect.stringContaining("https://build.example.test is under example.test")]);
  });

  it("names the certificate that a deeper domain needs", { tags: ["slow"] }, async () => {
    const { steps } = await unfinished("apps.example.test");
    expect(steps).toEqual(saying("order an advanced certificate for *.apps.example.test"));
    cloudflare.zone.certificates.push("*.apps.example.test");
    expect(await setUp("apps.example.test")).toMatchObject(WORKS);
  });

  it("names the name servers of a zone that is not active", { tags: ["slow"] }, async () => {
    cloudflare.zone.status = "pending";
    expect((await unfinished()).steps).toEqual(saying("name servers to ada.ns.test and bob.ns.test"));
  });

  it.each([
    [{ appliesAppsDomain: false }, /APPS_DOMAIN is set, but failed its check: .* answered 404/],
    [{ variables: ["APPS_DOMAIN"] }, /has a plain variable of that name/],
  ])("claims no success for a Worker with %j", { tags: ["slow"] }, async (worker, advice) => {
    Object.assign(cloudflare.state, worker);
    const { code, output } = await setUp();
    expect([code, output]).toEqual([1, expect.stringMatching(advice)]);
    expect(output).not.toContain("domain works");
  });
});
