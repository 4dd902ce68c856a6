import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it, onTestFinished, vi } from "vitest";
import worker from "../../dist/worker/index.js";
import { capsuleFiles } from "../support/capsules.ts";
import { createClient } from "../support/client.ts";
import { liveOf } from "../support/socket.ts";
import { ORIGIN } from "../support/worker.ts";

/** A builder whose objects of one kind do what `method` asks, and lose the first `times` answers as Cloudflare would. */
function losing(binding: string, method: string, times: number, marks: object = { retryable: true }) {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const seen = { calls: 0 };
  function getByName(name: string) {
    const stub = env[binding].getByName(name);
    let isBroken = false;
    async function call(key, ...args) {
      if (isBroken) throw new Error("A stub that has failed stays broken");
      const answer = await stub[key](...args);
      if (key !== method || ++seen.calls > times) return answer;
      isBroken = true;
      await answer?.body?.cancel();
      throw Object.assign(new Error("Network connection lost."), marks);
    }
    return new Proxy({}, { get: (_, key) => call.bind(undefined, key) });
  }
  const send = (request) => worker.fetch(request, { ...env, [binding]: { getByName } }, createExecutionContext());
  return { seen, owner: createClient(ORIGIN, send), visit: (url, init?) => send(new Request(url, init)) };
}

const files = capsuleFiles(
  `schema: { hits: table({ by: string() }) },
  endpoints: {
    count: endpoint({ method: "GET", path: "/count", readOnly: true }, async (ctx, req) =>
      json([await ctx.db.hits.withIndex("by_creation").count(), req.headers.get("x-builder-retries")])),
    click: endpoint({ method: "GET", path: "/click", readOnly: false }, async (ctx) => json(await ctx.db.hits.insert({ by: "GET" }))),
    post: endpoint({ method: "POST", path: "/post" }, async (ctx) => json(await ctx.db.hits.insert({ by: "POST" }))),
  }`,
);

const BUSY = { error: { code: "busy", message: expect.stringContaining("may or may not have been done") } };

it("repeats an app's reads when its object is lost, and never its writes", async () => {
  const { url } = await liveOf(files);
  expect((await losing("APP_HOSTS", "fetch", 2).visit(url)).status).toBe(200);
  expect((await losing("SLUGS", "target", 1).visit(url)).status).toBe(200);
  for (const [path, method] of [
    ["click", "GET"],
    ["post", "POST"],
  ]) {
    const response = await losing("APP_HOSTS", "fetch", 1).visit(url + path, { method });
    expect([response.status, await response.json()]).toEqual([503, BUSY]);
  }
  expect(await (await losing("APP_HOSTS", "fetch", 1).visit(`${url}count`)).json()).toEqual([2, null]);
});

it("repeats the API's reads three times, and none that an overloaded object refused", async () => {
  const { project } = await liveOf(files);
  expect((await losing("SESSIONS", "detail", 3).owner.json("GET", project.path)).id).toBe(project.id);
  for (const [marks, calls] of [
    [{ retryable: true }, 4],
    [{ retryable: true, overloaded: true }, 1],
  ]) {
    const { owner, seen } = losing("SESSIONS", "detail", 9, marks);
    const response = await owner.request(project.path);
    expect([response.status, await response.json(), seen.calls]).toEqual([503, BUSY, calls]);
  }
  const { owner, seen } = losing("SESSIONS", "rename", 1);
  expect([(await owner.requestJson("PATCH", project.path, { name: "New" })).status, seen.calls]).toEqual([503, 1]);
});
