import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveLoopback } from "../loopback.ts";
import { bareRepository, gitHttpBackend } from "./git.ts";
import { CLIENT, oauthServer } from "./oauth.ts";

export const LOGINS = ["alice", "Bob", "carol", "mallory"];

const failure = (status: number, message: string, more = {}) => Response.json({ message, ...more }, { status });

const THROTTLED = "GitHub is temporarily limiting some unauthenticated downloads. Please retry later or authenticate.";
const packet = (text: string) => (text.length + 4).toString(16).padStart(4, "0") + text;

/** With status 200, the refusal is an error packet of git's protocol. */
function throttle({ service, status }: { service: string; status: number }): Response {
  const preamble = service === "info/refs" ? `${packet("# service=git-upload-pack\n")}0000` : "";
  return new Response(status === 200 ? preamble + packet(`ERR ${THROTTLED}`) : THROTTLED, { status });
}

/** A strict GitHub on loopback: OAuth, the REST calls that the builder makes, and real git behind Basic auth. */
export async function startGitHub() {
  const root = mkdtempSync(join(tmpdir(), "github-"));
  const oauth = oauthServer(LOGINS);
  const repos = new Map();
  const faults: unknown[] = [];
  /** Who made each push that reached git. */
  const pushes: { repo: string; login: string }[] = [];
  const hooks = {
    redirects: new Map<string, string>(),
    afterPush: undefined as (() => void) | undefined,
    /** Git's requests wait for what this gives. */
    stall: undefined as (() => Promise<unknown>) | undefined,
    /** By repository: the request at which a caller with no token is turned away, as GitHub does under load. */
    throttled: new Map<string, { service: string; status: number }>(),
  };

  /** `listedOnly` makes no folder, for tests of long lists. */
  function addRepo(repo: string, { isPrivate = false, branch = "main", collaborators = [], listedOnly = false } = {}) {
    const added = {
      repo,
      writers: [repo.split("/")[0], ...collaborators],
      json: { full_name: repo, private: isPrivate, description: null, default_branch: branch },
      ...(listedOnly ? {} : bareRepository(join(root, `${repo}.git`), branch)),
    };
    repos.set(repo, added);
    return added;
  }

  async function answerGit(request: Request, name: string, service: string): Promise<Response> {
    const { search } = new URL(request.url);
    await hooks.stall?.();
    const moved = hooks.redirects.get(name);
    if (moved) return Response.redirect(`${moved}/${service}${search}`, 301);
    const header = request.headers.get("authorization");
    const [user, token = ""] = atob(/^Basic (.+)/.exec(header ?? "")?.[1] ?? "").split(":");
    const login = user === "x-access-token" ? oauth.loginOf(token) : undefined;
    const repo = repos.get(name);
    const isPush = (service + search).endsWith("git-receive-pack");
    if (!login && (header || isPush || !repo || repo.json.private)) return new Response("", { status: 401 });
    if (!repo || (repo.json.private && !repo.writers.includes(login))) return new Response("", { status: 404 });
    if (isPush && !repo.writers.includes(login)) return new Response("", { status: 403 });
    const throttled = hooks.throttled.get(name);
    if (!login && throttled?.service === service) return throttle(throttled);
    const response = await gitHttpBackend(request, repo.dir, service, login ?? "");
    if (isPush && request.method === "POST") {
      pushes.push({ repo: name, login: login ?? "" });
      hooks.afterPush?.();
    }
    return response;
  }

  const web = await serveLoopback((request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/login/oauth/authorize") return oauth.consentPage(request.url);
    if (pathname === "/login/oauth/access_token" && request.method === "POST") return oauth.exchange(request);
    const [, name, service = ""] = /^\/(.+)\.git\/(info\/refs|git-(?:upload|receive)-pack)$/.exec(pathname) ?? [];
    return name ? answerGit(request, name, service) : new Response("Not Found", { status: 404 });
  }, faults);

  const api = await serveLoopback(async (request) => {
    assert.ok(request.headers.get("user-agent"));
    const url = new URL(request.url);
    const login = oauth.loginOf(/^Bearer (.+)/.exec(request.headers.get("authorization") ?? "")?.[1] ?? "");
    if (!login) return failure(401, "Bad credentials");
    const asked = request.method === "GET" && /^\/repos\/(.+)/.exec(url.pathname)?.[1];
    if (asked)
      return repos.get(asked)?.writers.includes(login)
        ? Response.json(repos.get(asked).json)
        : failure(404, "Not Found");
    switch (`${request.method} ${url.pathname}`) {
      case "GET /user":
        return Response.json({ id: 1000 + LOGINS.indexOf(login), login, name: null });
      case "POST /user/repos": {
        const body = (await request.json()) as { name: string; private: boolean; auto_init: boolean };
        assert.deepEqual(Object.keys(body).sort(), ["auto_init", "name", "private"]);
        assert.equal(body.auto_init, false);
        const errors = [{ field: "name", message: "name already exists on this account" }];
        if (repos.has(`${login}/${body.name}`)) return failure(422, "Repository creation failed.", { errors });
        return Response.json(addRepo(`${login}/${body.name}`, { isPrivate: body.private }).json, { status: 201 });
      }
      case "GET /user/repos": {
        const [size = 0, page = 0] = ["per_page", "page"].map((name) => Number(url.searchParams.get(name)));
        assert.ok(size > 0 && size <= 100 && page > 0);
        const own = [...repos.values()].filter(({ writers }) => writers.includes(login)).reverse();
        url.searchParams.set("page", String(page + 1));
        const headers = own.length > size * page ? { link: `<${url}>; rel="next"` } : {};
        return Response.json(
          own.slice(size * (page - 1), size * page).map(({ json }) => json),
          { headers },
        );
      }
      default:
        throw new Error(`GitHub has no ${request.method} ${url.pathname} here`);
    }
  }, faults);

  return {
    origin: web.origin,
    /** Settings that point the builder here, and with `app` give it an OAuth app too. */
    hosts: { GITHUB_ORIGIN: web.origin, GITHUB_API_ORIGIN: api.origin },
    app: CLIENT,
    oauth,
    faults,
    pushes,
    hooks,
    addRepo,
    repo: (name: string) => repos.get(name),
    stop() {
      web.stop();
      api.stop();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
