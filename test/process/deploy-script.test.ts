import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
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
    ...cloudflare.env,
    ...env,
  });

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

it("keeps a key that this machine lacks, until --new-key", async () => {
  cloudflare.state.secrets.set("OWNER_KEY", "a-key-from-another-machine");
  expect(await deploy()).toMatchObject({ code: 0, output: expect.stringContaining("this machine has no copy") });
  expect(ownerKey()).toBe("a-key-from-another-machine");
  expect((await deploy(["--new-key"])).output).toContain(`/#key=${ownerKey()}\n`);
  expect(ownerKey()).not.toBe("a-key-from-another-machine");
});

it("takes wrangler's login, and a first key from OWNER_KEY", async () => {
  mkdirSync(join(home, ".config/.wrangler/config"), { recursive: true });
  const login = `oauth_token = "${CLOUDFLARE_TOKEN}"\nexpiration_time = "2999-01-01T00:00:00Z"\nrefresh_token = "x"\nscopes = []\n`;
  writeFileSync(join(home, ".config/.wrangler/config/default.toml"), login);
  const done = await deploy([], { XDG_CONFIG_HOME: join(home, ".config"), OWNER_KEY: "my own key, long enough" });
  expect(done).toMatchObject({ code: 0, output: expect.stringContaining("/#key=my%20own%20key%2C%20long%20enough\n") });
});

it.each([
  ["no subdomain", { hasSubdomain: false }, /no workers\.dev subdomain yet \(error 10063\)\. Open the Workers page/],
  ["a weak token", { mayEditScripts: false }, /needs the permission Workers Scripts: Edit/],
  ["a builder that does not answer", { serves: false }, /failed its check: It answered 404\nRun: npm run doctor/],
])("explains %s, and claims no success", async (_, account, advice) => {
  Object.assign(cloudflare.state, account);
  const { code, output } = await deploy();
  expect([code, output]).toEqual([1, expect.stringMatching(advice)]);
  expect(output).not.toMatch(/is deployed|#key=/);
});

it("says how to sign in when there are no credentials", async () => {
  expect(await deploy([], {})).toMatchObject({ code: 1, output: expect.stringContaining("`npx wrangler login`") });
});

it("reports the size in a dry run, with no credentials and no upload", async () => {
  expect(await deploy(["--dry-run"], {})).toMatchObject({
    code: 0,
    output: expect.stringMatching(/size is [\d.]+ KiB \/ gzip/),
  });
  expect(cloudflare.state.uploads).toEqual([]);
});
