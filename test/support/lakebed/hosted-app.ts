import { randomBytes } from "node:crypto";
import { type WebSocket, WebSocketServer } from "ws";
import { serveLoopback } from "../loopback.ts";
import type { Upload } from "./validate.ts";

type Tables = Map<string, Map<string, object>>;

function authOf(userId: string | null) {
  const flags = { isGuest: userId !== null, isSignedIn: false, isAuthenticated: false };
  const data = { userId, displayName: "Guest", provider: "guest", ...flags };
  const refuse = () => {
    throw new Error("Sign in required.");
  };
  return { ...data, requireIdentity: userId ? () => data : refuse, requireSignedIn: refuse };
}

/** One deploy's app, on an origin of its own: its page, session, socket, endpoints and inspection. */
export class HostedApp {
  url = "";
  upload: Upload;
  env: Record<string, string> = {};
  tables: Tables = new Map();
  /** Statuses to answer, one a request, before it serves again. */
  outages: number[] = [];
  /** When set, every handler fails with this. */
  breakage?: string;
  stop = () => {};
  readonly #guests = new Map<string, string>();
  readonly #subscriptions = new Set<() => Promise<void>>();
  readonly #mayInspect: (request: Request) => boolean;

  constructor(upload: Upload, mayInspect: (request: Request) => boolean) {
    this.upload = upload;
    this.#mayInspect = mayInspect;
  }

  rows = (table: string) => [...(this.tables.get(table)?.values() ?? [])];

  counts = () =>
    Object.fromEntries(Object.keys(this.upload.artifact.server.schema).map((name) => [name, this.rows(name).length]));

  /** Runs a handler of the uploaded bundle. A throw keeps none of its writes. */
  async call(handler, args: unknown[], userId: string | null, writable: boolean) {
    if (this.breakage) throw new Error(this.breakage);
    if (typeof handler !== "function") throw new Error("Unknown handler.");
    const draft: Tables = new Map(Object.keys(this.counts()).map((name) => [name, new Map(this.tables.get(name))]));
    const db = this.upload.app.__lakebedCreateDb((name: string) => draft.get(name), writable);
    const log = { info() {}, warn() {}, error() {} };
    const result = await handler({ db, auth: authOf(userId), env: this.env, log }, ...args);
    if (writable) {
      this.tables = draft;
      setImmediate(() => Promise.all([...this.#subscriptions].map((push) => push())));
    }
    return result;
  }

  async listen(faults: unknown[]): Promise<void> {
    const { origin, server, stop } = await serveLoopback((request) => this.#serve(request), faults);
    const sockets = new WebSocketServer({ noServer: true });
    server.on("upgrade", (request, socket, head) => {
      const userId = this.#guestOf(request.headers.cookie);
      const refuse = (status: number, text = "") =>
        socket.end(`HTTP/1.1 ${status} No\r\nconnection: close\r\ncontent-length: ${text.length}\r\n\r\n${text}`);
      if (this.outages.length > 0) return refuse(this.outages.shift());
      if (request.url !== "/__lakebed/ws") return refuse(404);
      if (request.headers.origin !== origin) return refuse(403, "Wrong origin.");
      if (this.upload.artifact.server.auth.requireSignIn) return refuse(401, "Sign in to use this app.");
      if (!userId) return refuse(401, "No session.");
      sockets.handleUpgrade(request, socket, head, (opened) => this.#converse(opened, userId));
    });
    this.url = origin;
    this.stop = () => {
      for (const socket of sockets.clients) socket.terminate();
      stop();
    };
  }

  #guestOf = (cookie?: string | null) => this.#guests.get(/\blakebed_guest=(\w+)/.exec(cookie ?? "")?.[1]) ?? null;

  async #serve(request: Request): Promise<Response> {
    if (this.outages.length > 0) return new Response("Not ready", { status: this.outages.shift() });
    const { pathname, searchParams } = new URL(request.url);
    const { artifact, app, clientCode, icon } = this.upload;
    const route = `${request.method} ${pathname}`;
    const typed = (body, type: string) => new Response(body, { headers: { "content-type": type } });

    if (route === "GET /client.js") return typed(clientCode, "text/javascript; charset=utf-8");
    if (icon && route === `GET ${artifact.favicon.routePath}`) return typed(icon, artifact.favicon.contentType);
    if (route === "GET /__lakebed/db/tables") {
      if (!this.#mayInspect(request)) return Response.json({ error: "Inspection is private." }, { status: 401 });
      return Response.json({ tables: Object.keys(this.counts()), counts: this.counts() });
    }
    if (route === "POST /__lakebed/auth/session") {
      if (request.headers.get("origin") !== this.url) return Response.json({ error: "Wrong origin." }, { status: 403 });
      const secret = randomBytes(12).toString("hex");
      const userId = this.#guestOf(request.headers.get("cookie")) ?? `guest:${randomBytes(6).toString("hex")}`;
      this.#guests.set(secret, userId);
      const headers = { "set-cookie": `lakebed_guest=${secret}; HttpOnly; Path=/` };
      return Response.json({ auth: authOf(userId), ...artifact.server.auth }, { headers });
    }
    const [name, declared] =
      Object.entries(artifact.server.endpoints).find(([, { method, path }]) => route === `${method} ${path}`) ?? [];
    if (declared) {
      const { method, url, headers } = request;
      const req = { method, url, headers, path: pathname, query: searchParams, json: () => request.json() };
      const reply = await this.call(app.endpoints[name].handler, [req], null, !declared.readOnly);
      return new Response(reply.body || null, { status: reply.status, headers: { ...reply.headers } });
    }
    if (request.method !== "GET" || !(pathname === "/" || request.headers.get("accept")?.includes("text/html")))
      return new Response("Not found", { status: 404 });
    const title = artifact.name.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const script = `/client.js?v=${encodeURIComponent(artifact.client.bundleHash)}`;
    const head = `<meta charset="utf-8"><title>${title}</title><link rel="icon" href="${artifact.favicon?.routePath ?? "data:,"}">`;
    return typed(
      `<!doctype html>${head}<div id="app"></div><script type="module" src="${script}"></script>`,
      "text/html",
    );
  }

  #converse(socket: WebSocket, userId: string): void {
    const send = (frame: object) => socket.send(JSON.stringify(frame));
    send({ op: "auth.result", ok: true, auth: authOf(userId) });
    socket.on("message", async (data) => {
      const { op, id, name, args } = JSON.parse(String(data));
      const push = (reply = {}) =>
        this.call(this.upload.app.queries?.[name], args, userId, false).then(
          (data) => send({ op: "query.result", ...reply, ok: true, name, args, subscriptionId: name, data }),
          ({ message }) => send({ op: "query.error", ...reply, name, args, error: message }),
        );
      try {
        if (op === "auth.get") return send({ op: "auth.result", id, ok: true, auth: authOf(userId) });
        if (!Array.isArray(args)) throw new Error("args must be an array.");
        if (op === "query.subscribe") {
          this.#subscriptions.add(push);
          socket.on("close", () => this.#subscriptions.delete(push));
          return await push({ id });
        }
        if (op !== "mutation.run") throw new Error(`Unknown op ${op}.`);
        const result = await this.call(this.upload.app.mutations?.[name], args, userId, true);
        send({ op: "mutation.result", id, ok: true, result });
      } catch ({ message }) {
        send({ op: "error", id, ok: false, error: message });
      }
    });
  }
}
