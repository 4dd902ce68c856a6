import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const INSTALLED = resolve(".mailpit/mailpit");
const MAIL_USER = "app@builder.test";
/** With marks that a URL must escape. */
export const MAIL_PASSWORD = "s3cret/pass#word@7";
export const MAIL_FROM = "hello@builder.test";

/** The one on the PATH, or else conda-forge's, which the first run installs. */
function findMailpit(): string {
  if (!spawnSync("mailpit", ["--help"]).error) return "mailpit";
  if (existsSync(INSTALLED)) return INSTALLED;
  if (spawnSync("micromamba", ["--version"]).error)
    throw new Error("The mail tests need mailpit on the PATH, or micromamba to install it with.");
  mkdirSync(".mailpit", { recursive: true });
  // Several test files may get here at once, and the program is one file.
  const work = mkdtempSync(resolve(".mailpit/install-"));
  const prefix = join(work, "env");
  const flags = ["--yes", "--quiet", "--always-copy", "--prefix", prefix, "--channel", "conda-forge"];
  execFileSync("micromamba", ["create", ...flags, "mailpit=1"]);
  renameSync(join(prefix, "bin/mailpit"), INSTALLED);
  rmSync(work, { recursive: true });
  return INSTALLED;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A self-signed one for this computer, in `dir`. */
function makeCertificate(dir: string) {
  const [cert, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost";
  const names = ["-addext", "subjectAltName=DNS:localhost"];
  execFileSync("openssl", [...request.split(" "), ...names, "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key };
}

/**
 * A real mail server on loopback that wants a login, and TLS unless told. It takes mail only for `example.com`. Give its
 * `settings` to the builder.
 */
export async function startMailpit(tls: "starttls" | "smtps" | "none" = "starttls") {
  const program = findMailpit();
  const dir = mkdtempSync(join(tmpdir(), "mailpit-"));
  const { cert, key } = makeCertificate(dir);
  writeFileSync(join(dir, "users"), `${MAIL_USER}:${MAIL_PASSWORD}\n`);
  const [port, api] = [await freePort(), `127.0.0.1:${await freePort()}`];
  const required = tls === "smtps" ? "--smtp-require-tls" : "--smtp-require-starttls";
  const flags = [
    ...["--smtp", `127.0.0.1:${port}`, "--listen", api, "--database", join(dir, "mail.db"), "--max", "0"],
    ...["--disable-version-check", "--smtp-disable-rdns", "--enable-chaos", "--quiet"],
    ...["--smtp-auth-file", join(dir, "users"), "--smtp-allowed-recipients", "@example\\.com$"],
    ...(tls === "none" ? ["--smtp-auth-allow-insecure"] : ["--smtp-tls-cert", cert, "--smtp-tls-key", key, required]),
  ];
  const request = (path: string, init?: RequestInit) => fetch(`http://${api}/api/v1${path}`, init);
  const json = async (path: string) => (await request(path)).json();
  let end = async () => {};

  async function up(): Promise<void> {
    // This shell's input closes however the tests' process ends.
    const script = '"$@" & read _; kill $!; wait';
    const shell = spawn("/bin/sh", ["-c", script, "sh", program, ...flags], { stdio: ["pipe", "ignore", "inherit"] });
    const exited = once(shell, "exit");
    end = async () => {
      shell.stdin.end();
      await exited;
    };
    for (let tries = 0; !(await request("/messages").catch(() => {}))?.ok; tries++) {
      if (tries > 400) throw new Error("mailpit did not start");
      await sleep(50);
    }
  }
  await up();

  const urlWith = (password = MAIL_PASSWORD, host = "localhost") =>
    `${tls === "smtps" ? "smtps" : "smtp"}://${encodeURIComponent(MAIL_USER)}:${encodeURIComponent(password)}@${host}:${port}`;
  return {
    port,
    urlWith,
    /** Miniflare has workerd trust the certificates that Node's variable names. */
    settings: { SMTP_URL: urlWith(), MAIL_FROM, NODE_EXTRA_CA_CERTS: cert },
    /** Whole messages as mailpit has parsed them, the oldest first. */
    async messages(to?: string) {
      const { messages } = await json("/messages?limit=1000");
      const wanted = messages.filter(({ To }) => to === undefined || To.some(({ Address }) => Address === to));
      return Promise.all(wanted.reverse().map(({ ID }) => json(`/message/${ID}`)));
    },
    raw: async (id: string) => (await request(`/message/${id}/raw`)).text(),
    part: async (id: string, part: string) =>
      Buffer.from(await (await request(`/message/${id}/part/${part}`)).arrayBuffer()),
    /** Answers every such command with this code from now on. With no argument, none. */
    async refuse(codes: { Sender?: number; Recipient?: number; Authentication?: number } = {}) {
      const triggers = Object.entries(codes).map(([name, ErrorCode]) => [name, { ErrorCode, Probability: 100 }]);
      const response = await request("/chaos", { method: "PUT", body: JSON.stringify(Object.fromEntries(triggers)) });
      if (!response.ok) throw new Error(await response.text());
    },
    /** It keeps its port and its messages between these two. */
    down: () => end(),
    up,
    async stop() {
      await end();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
