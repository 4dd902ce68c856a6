import { OWNER_KEY } from "./owner-key.ts";
import { checkReply } from "./reply-check.ts";

type Fetch = (request: Request) => Promise<Response>;

const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");

/** The builder's HTTP API from inside workerd or from Node, as its owner calls it or with other credentials. Each reply is held to /openapi.json. */
export function createClient(
  origin: string,
  send: Fetch = (request) => fetch(request),
  credentials: object = { authorization: `Bearer ${OWNER_KEY}` },
  check = checkReply,
) {
  async function request(path: string, init: RequestInit = {}) {
    const sent = new Request(new URL(path, origin), { ...init, headers: { ...credentials, ...init.headers } });
    return check(sent, await send(sent));
  }

  const requestJson = (method: string, path: string, body?: unknown, headers = {}) =>
    request(path, { method, body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } });

  async function succeeded(pending: Promise<Response>) {
    const response = await pending;
    if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
    return response;
  }

  async function json(method: string, path: string, body?: unknown, headers = {}) {
    const text = await (await succeeded(requestJson(method, path, body, headers))).text();
    return text ? JSON.parse(text) : undefined;
  }

  function project(id: string) {
    const path = `/v1/projects/${id}`;
    const exec = (command: string) => json("POST", `${path}/exec`, { command });
    return {
      id,
      path,
      exec,
      /** Runs a command that must succeed, and gives what it printed. */
      async run(command: string): Promise<string> {
        const { stdout, stderr, exitCode } = await exec(command);
        if (exitCode !== 0) throw new Error(`\`${command}\` exited ${exitCode}:\n${stdout}${stderr}`);
        return stdout;
      },
      detail: () => json("GET", path),
      read: async (file: string) => (await succeeded(request(`${path}/files/${encodePath(file)}`))).text(),
      async write(files: Record<string, string | Uint8Array>) {
        for (const [file, body] of Object.entries(files)) {
          await (await succeeded(request(`${path}/files/${encodePath(file)}`, { method: "PUT", body }))).text();
        }
      },
    };
  }

  /** A new project from a starter. Given `files`, it holds those and nothing else. */
  async function createProject(
    options: { name?: string; starter?: string; files?: Record<string, string | Uint8Array> } = {},
  ) {
    const created = project((await json("POST", "/v1/projects", { name: options.name, starter: options.starter })).id);
    if (options.files) {
      await created.run("find /app -mindepth 1 -maxdepth 1 -exec rm -rf {} +");
      await created.write(options.files);
    }
    return created;
  }

  return { origin, request, requestJson, json, project, createProject };
}
