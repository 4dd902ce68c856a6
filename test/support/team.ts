import { afterAll, afterEach, expect } from "vitest";
import { startBuilder } from "./agent.ts";
import { createClient } from "./client.ts";
import { cookiesOf } from "./cookies.ts";
import { startGitHub } from "./github/index.ts";

export async function outcome(pending: Response | Promise<Response>) {
  const response = await pending;
  return { status: response.status, ...(await response.json().catch(() => ({}))).error };
}

/** A builder with GitHub sign-in and a scripted model, for one test file. */
export async function startTeamBuilder(settings: Record<string, string> = {}) {
  const github = await startGitHub();
  const builder = await startBuilder({
    ...github.hosts,
    ...github.app,
    ALLOWED_GITHUB_USERS: "alice, @bob,*",
    ...settings,
  });
  const { origin } = builder.product;
  afterEach(() => expect(github.faults.splice(0)).toEqual([]));
  afterAll(() => github.stop());

  /** Goes to GitHub, and gives what the browser would come back with. */
  async function trip(login: string | null, start = fetch(`${origin}/v1/sign-in/github`, { method: "POST" })) {
    const started = await start;
    return { callback: github.oauth.authorize((await started.json()).url, login), cookie: cookiesOf(started) };
  }
  const comeBack = ({ callback, cookie }) => fetch(callback, { headers: { cookie }, redirect: "manual" });

  /** A new browser's sign-in. */
  async function signIn(login: string) {
    const credentials = { cookie: cookiesOf(await comeBack(await trip(login))) };
    const client = createClient(origin, undefined, credentials);
    return { ...client, credentials, id: (await client.json("GET", "/v1/me")).accountId };
  }

  async function invite(host, project: { path: string }, guest) {
    const { url } = await host.json("POST", `${project.path}/invites`);
    await guest.json("POST", "/v1/join", { invite: url.split("#invite=")[1] });
  }

  /** Resolves once the socket is open, or to `undefined` when it is refused. */
  function openSocket(path: string, headers = {}) {
    const socket = new WebSocket(origin.replace("http", "ws") + path, { headers });
    const frames = [];
    socket.addEventListener("message", ({ data }) => frames.push(JSON.parse(data)));
    const closed = new Promise((resolve) => socket.addEventListener("close", resolve));
    return new Promise((resolve) => {
      socket.addEventListener("open", () => resolve({ socket, frames, closed }));
      socket.addEventListener("error", () => resolve(undefined));
    });
  }

  /** Opens a repository as `user`, with calls to the project's git routes. */
  async function openRepo(user, repo: string, more = {}) {
    return withGit(user, user.project((await user.json("POST", "/v1/projects", { repo, ...more })).id));
  }

  return { ...builder, github, origin, trip, comeBack, signIn, invite, openSocket, openRepo };
}

export const withGit = (user, project) => ({
  ...project,
  status: async () => (await user.json("GET", `${project.path}/git`)).git,
  git: async (step: string, body?: object) => (await user.json("POST", `${project.path}/git/${step}`, body)).git,
  refused: (step: string, body?: object) => outcome(user.requestJson("POST", `${project.path}/git/${step}`, body)),
  get: (route: string) => user.json("GET", project.path + route),
  bytes: async (file: string) => Buffer.from(await (await user.request(`${project.path}/files/${file}`)).arrayBuffer()),
});
