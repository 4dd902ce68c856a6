import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import * as fc from "fast-check";
import { afterEach, expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { capsuleFiles } from "../../support/capsules.ts";
import { startTeamBuilder } from "../../support/team.ts";
import { seed, sized } from "./size.ts";
import { deployTally } from "./tally.ts";

const { origin, owner, product } = await startTeamBuilder({ APP_REQUESTS_PER_MINUTE: "1000000" });
const { project } = await deployTally(owner);
const LONG = { timeout: 900_000 };

// The builder logs nothing but its own bugs, also those of work that no request waits for.
let { length: logged } = product.output();
afterEach(() => {
  const news = product.output().slice(logged);
  logged += news.length;
  expect(news).toBe("");
});

const awkward = fc.constantFrom(
  "",
  ".",
  "..",
  "/",
  "\\",
  "\0",
  "%",
  "é",
  "__proto__",
  "main",
  "1",
  "-1",
  "1e99",
  ".git",
);
const text = fc.oneof(awkward, fc.string({ unit: "grapheme", maxLength: 12 }), fc.constant("x".repeat(2000)));
const value = fc.oneof(text, fc.array(text, { maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }));

/** Tries every sample, so that one run names all that fail. */
async function faultsAmong(arbitrary, numRuns: number, send) {
  const faults = [];
  for (const sample of await fc.sample(arbitrary, { seed, numRuns })) {
    const response = await send(sample);
    const body = await response.text();
    if (response.status === 500) faults.push(`${JSON.stringify(sample).slice(0, 300)}: ${body}`);
  }
  return faults;
}

it("gives no 500 on any route", LONG, async () => {
  const { paths } = await (await fetch(`${origin}/openapi.json`)).json();
  // Left out: what would end the project, and what names an address for the builder to call.
  const SPARED = /^DELETE \/v1\/projects\/\{id\}$|\/(?:messages|apps|doctor|models|target|lakebed-token)$/;
  const requests = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([method]) => !SPARED.test(`${method.toUpperCase()} ${path}`))
      .map(([method, { requestBody, parameters = [] }]) => {
        const some = (names, of) =>
          fc.record(Object.fromEntries(names.map((name) => [name, of])), { requiredKeys: [] });
        const fields = Object.keys(requestBody?.content["application/json"]?.schema?.properties ?? {});
        return fc.record({
          method: fc.constant(method.toUpperCase()),
          path: fc.constant(path),
          part: text,
          query: some(
            parameters.flatMap((parameter) => (parameter.in === "query" ? parameter.name : [])),
            text,
          ),
          body: method === "get" ? fc.constant(undefined) : fc.oneof(some(fields, value), some(fields, text), value),
        });
      }),
  );
  const faults = await faultsAmong(fc.oneof(...requests), sized(400, 8000), ({ method, path, part, query, body }) => {
    // A dot segment would be resolved to another route before it is sent.
    const segment = encodeURIComponent(part).replace(/^\.{0,2}$/, "_");
    const filled = path
      .replace("{id}", project.id)
      .replace("{app}", "preview")
      .replace(/\{\w+\}/g, segment);
    return owner.requestJson(method, `${filled}?${new URLSearchParams(query)}`, body);
  });
  expect(faults).toEqual([]);
});

it("gives no 500 on any file's path", LONG, async () => {
  const { path } = await owner.createProject();
  const request = fc.tuple(fc.constantFrom("PUT", "GET", "DELETE"), fc.array(text, { minLength: 1, maxLength: 4 }));
  const faults = await faultsAmong(request, sized(150, 3000), ([method, parts]) =>
    owner.request(`${path}/files/${encodeURIComponent(parts.join("/")).replace(/^\.{1,2}$/, "_")}`, {
      method,
      body: method === "PUT" ? "text" : undefined,
    }),
  );
  expect(faults).toEqual([]);
});

it("gives no 500 on a damaged zip", LONG, async () => {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, lastModDate: new Date(2026, 0) });
  for (const name of ["app/a.txt", "app/b/c.txt"])
    await zip.add(name, new Uint8ArrayReader(Buffer.from(name.repeat(40))));
  const whole = await zip.close();
  const damage = fc.array(fc.noBias(fc.tuple(fc.nat(whole.length - 1), fc.nat(255))), { minLength: 1, maxLength: 4 });
  const faults = await faultsAmong(damage, sized(40, 800), async (changes) => {
    const body = whole.slice();
    for (const [at, byte] of changes) body[at] = byte;
    const response = await owner.request("/v1/imports", { method: "POST", body });
    if (response.ok) await owner.json("DELETE", `/v1/projects/${(await response.clone().json()).id}`);
    return response;
  });
  expect(faults).toEqual([]);
});

it("answers any frame on an app's socket, and then still serves it", LONG, async () => {
  const client = await connect((await deployTally(owner)).url);
  const ops = fc.constantFrom("query.subscribe", "query.unsubscribe", "mutation.run", "action.run");
  const fields = { op: fc.oneof(ops, ops, value), name: fc.oneof(fc.constantFrom("add", "tally"), value) };
  const frame = fc.record({ ...fields, args: value, key: value, subscriptionId: value }, { requiredKeys: ["op"] });
  for (const sample of await fc.sample(frame, { seed, numRuns: sized(200, 4000) })) {
    const { ok, code, subscriptionId } = await client.ask(sample);
    expect(ok ? "ok" : code, JSON.stringify(sample)).toBeOneOf(["ok", "bad_request", "not_found", "handler_failed"]);
    if (subscriptionId) await client.ask({ op: "query.unsubscribe", subscriptionId });
  }
  expect((await client.must({ op: "query.subscribe", name: "tally", args: [] })).data).toHaveProperty("total");
  client.close();
});

it("refuses any request to an app's database with no internal error", LONG, async () => {
  const files = capsuleFiles(`
    schema: { notes: table({ text: string(), rank: number().optional() }).index("by_text", ["text", "rank"]) },
    mutations: {
      write: mutation((ctx, method, first, second) => ctx.db.notes[method](first, second)),
      scan: mutation((ctx, index, bound, field, limit, end, size) =>
        ctx.db.notes.withIndex(index, (q) => q[bound](field, limit))[end](size)),
    },
  `);
  const { url } = JSON.parse(await (await owner.createProject({ files })).run("deploy --force --json"));
  const client = await connect(url);
  const { id } = (await client.must({ op: "mutation.run", name: "write", args: ["insert", { text: "a" }] })).result;
  const mostly = (...likely) => fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...likely) }, value);
  const row = fc.oneof(fc.record({ text: value, rank: value }, { requiredKeys: [] }), value);
  const page = fc.record({ cursor: mostly(null), numItems: mostly(1) });
  const calls = {
    write: fc.tuple(fc.constantFrom("insert", "get", "update"), fc.oneof(mostly(id), row), row),
    scan: fc.tuple(
      mostly("by_text", "by_creation"),
      fc.constantFrom("eq", "gt", "lte"),
      mostly("text", "createdAt"),
      value,
      fc.constantFrom("take", "paginate", "count", "first"),
      fc.oneof(mostly(2), page),
    ),
  };
  const outcomes = new Set();
  for (const [name, call] of Object.entries(calls)) {
    for (const args of await fc.sample(call, { seed, numRuns: sized(100, 3000) })) {
      const { ok, code } = await client.ask({ op: "mutation.run", name, args });
      outcomes.add(ok ? `${name} ok` : code === "handler_failed" ? `${name} refused` : JSON.stringify({ code, args }));
    }
  }
  expect([...outcomes].sort()).toEqual(["scan ok", "scan refused", "write ok", "write refused"]);
  client.close();
});
