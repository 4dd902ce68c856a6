// The limits of an app, of one call and of a deploy. Those on requests and sockets are in ../app-limits.test.ts.
import { randomBytes } from "node:crypto";
import { afterAll, expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { capsuleFiles } from "../../support/capsules.ts";
import { startLakebedBuilder } from "../../support/lakebed/builder.ts";
import { serveLoopback } from "../../support/loopback.ts";
import { bodyOf, HEAVY, heavyTest, oneByOne, partsOf, textOf, tryBothSides } from "./both-sides.ts";

const { product, lakebed, newApp } = await startLakebedBuilder({ DEPLOY_TARGET: "builtin", APP_MAX_DATA_MB: "6" });
const site = await serveLoopback(({ url }) => new Response(new Uint8Array(Number(url.split("/").at(-1)))), []);
afterAll(site.stop);

const MIB = 1024 * 1024;
const TIME = new Date().toISOString();
const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** A row whose JSON, with the id and times that it is given, has this many bytes. */
function rowOf(bytes: number) {
  const names = [..."abcdefghijklmnop"];
  const row = Object.fromEntries(names.map((name) => [name, ""]));
  const room = bytes - bytesOf({ ...row, id: crypto.randomUUID(), createdAt: TIME, updatedAt: TIME });
  for (const [n, part] of partsOf(room, 65_536).entries()) row[names[n]] = textOf(part);
  return row;
}
const rowsOf = (bytes: number) => partsOf(bytes, 900_000).map(rowOf);

const FILES = capsuleFiles(
  `schema: {
    wide: table({ ${Object.keys(rowOf(0)).map((name) => `${name}: string().optional()`)} }),
    keyed: table({ key: string() }).index("by_key", ["key"]),
  },
  mutations: {
    put: mutation(async ({ db }, table: "wide", row: {}) => (await db[table].insert(row)).id),
    writes: mutation(({ db }, n: number) => times(n, () => db.wide.insert({}))),
    gets: mutation(async ({ db }, n: number) => { const { id } = await db.wide.insert({}); return times(n, () => db.wide.get(id)); }),
    scans: mutation(async ({ db }, n: number) => { await db.wide.insert({}); return times(n, () => db.wide.withIndex("by_creation").first()); }),
    rows: mutation(async ({ db }, n: number) => { await db.wide.insert({}); return (await db.wide.withIndex("by_creation").take(n)).length; }),
    read: mutation(async ({ db }) => { await db.keyed.insert({ key: "" }); return (await db.wide.withIndex("by_creation").collect()).length; }),
    memory: mutation(async ({ db }, n: number) => { await db.wide.insert({}); return Array.from({ length: n }, () => new Uint8Array(${MIB})).length; }),
  },
  actions: {
    echo: action((_, text: string) => text),
    length: action((_, text: string) => text.length),
    fetched: action(async (_, n: number) => (await (await fetch("${site.origin}/" + n)).arrayBuffer()).byteLength),
  },
  endpoints: {
    take: endpoint({ method: "POST", path: "/take" }, async ({ db }, req) => { await db.wide.insert({}); return json((await req.bytes()).length); }),
  }`,
  {},
  "const times = async (n: number, call: () => Promise<unknown>) => (await Promise.all(Array.from({ length: n }, call))).filter(Boolean).length;",
);

const app = await newApp(FILES);
await app.call("PUT", "/allowed-hosts", { hosts: [new URL(site.origin).host] });
await app.run("build");
const { url } = JSON.parse(await app.run("deploy --json"));
const previewUrl = product.origin + (await app.detail()).previewUrl;
const socket = await connect(url);

const caller =
  (op: string, on = socket) =>
  async (name: string, ...args: unknown[]) =>
    (await on.must({ op, name, args })).result;
const [mutation, action] = [caller("mutation.run"), caller("action.run")];
const load = (wide: object[]) => app.call("PUT", "/live/data", { format: 1, tables: { wide } });
const stored = async () => (await app.call("GET", "/live/data")).tables;

/** A trial on the live app, which starts with these rows. */
const onLive =
  (reach: (amount: number) => Promise<unknown>, rows = []) =>
  async () => {
    await load(rows);
    return { reach, state: stored };
  };
/** For a handler that answers with how much it did. */
const counting = (call, name: string, rows = []) => onLive(async (n) => expect(await call(name, n)).toBe(n), rows);
const putting = (table: string, rowFor: (bytes: number) => object) =>
  onLive(async (bytes) => {
    await mutation("put", table, rowFor(bytes));
    expect((await stored())[table]).toMatchObject([rowFor(bytes)]);
  });

/** Brings a new Preview's uploads to this many bytes. */
const uploading = (mostInOne: number) => async () => {
  const project = await newApp(capsuleFiles(""));
  await project.run("build");
  const base = product.origin + (await project.detail()).previewUrl;
  const { token } = await bodyOf(fetch(`${base}__lakebed/auth/session`, { method: "POST" }));
  const headers = { "x-lakebed-token": token };
  const kept = [];
  async function reach(bytes: number) {
    for (const part of partsOf(bytes, mostInOne).slice(bytes > mostInOne ? kept.length : 0)) {
      const body = randomBytes(part);
      kept.push([(await bodyOf(fetch(`${base}storage`, { method: "POST", body, headers }))).url, body]);
    }
    expect(await state()).not.toContain(false);
  }
  const state = () =>
    Promise.all(kept.map(async ([at, body]) => body.equals(await (await fetch(at, { headers })).bytes())));
  return { reach, state };
};

/** A deploy to Lakebed. `filesFor` gives what to save, for a size. */
const toLakebed = (filesFor) => async () => {
  const project = await newApp(
    capsuleFiles(
      "queries: { size: query(() => data.length) }",
      { "server/data.json": '""' },
      'import data from "./data.json";',
    ),
  );
  async function deploy(files) {
    await project.run("rm -rf padding");
    await project.write(files);
    return project.deploy({ target: "lakebed" });
  }
  async function reach(bytes: number) {
    const { ok, text } = await deploy(await filesFor(bytes, deploy));
    if (!ok) throw new Error(text);
  }
  return { reach, state: async () => lakebed.uploads.length };
};

/** A refusal tells the size. Code gets near the wanted one, and the length of a listed file's name gives the last bytes. */
const tuned = (limit: number, codeOf: (characters: number) => object) =>
  toLakebed(async (bytes: number, deploy) => {
    const filesOf = (characters: number, name: number) => ({
      ...codeOf(characters),
      [`padding/${"n".repeat(name)}`]: "",
    });
    const sizeOf = async (files) =>
      Number(/holds ([\d,]+) bytes/.exec((await deploy(files)).text)[1].replaceAll(",", ""));
    let characters = limit * 0.75;
    characters -= Math.floor(((await sizeOf(filesOf(characters, 200))) - limit - 100) * 0.75);
    return filesOf(characters, 200 - (await sizeOf(filesOf(characters, 200))) + bytes);
  });
const jsonOf = (characters: number) => JSON.stringify("x".repeat(characters));

tryBothSides([
  ["writes", 1000, "1000 writes", counting(mutation, "writes")],
  ["get calls", 1000, "1000 get() calls", counting(mutation, "gets")],
  ["scans", 100, "100 index queries", counting(mutation, "scans")],
  ["rows read", 1000, "1000 rows", counting(mutation, "rows", Array(1000).fill({}))],
  [
    "bytes read",
    4 * MIB,
    "4194304 bytes read",
    async () => ({
      async reach(bytes: number) {
        // Five rows come as an array, with two brackets and four commas.
        await load(rowsOf(bytes - 6));
        expect(await mutation("read").finally(() => load([]))).toBe(5);
      },
      state: stored,
    }),
  ],
  ["a value", 65_536, "at most 65536 bytes", putting("wide", (bytes) => ({ a: textOf(bytes) }))],
  ["an index key", 2048, "at most 2048 bytes", putting("keyed", (bytes) => ({ key: textOf(bytes - 64 - 2) }))],
  ["a row", 1_000_000, "at most 1000000 bytes", putting("wide", rowOf)],
  ["memory in MiB", 20, "about 25 MiB", counting(mutation, "memory"), { firstRefused: 32 }],
  [
    "an action's result",
    48 * 1024,
    "at most 49152 bytes",
    onLive(async (bytes) => expect(await action("echo", textOf(bytes - 2))).toBe(textOf(bytes - 2))),
  ],
  ["a fetched body", 4_000_000, "at most 4 MB", counting(action, "fetched")],
  [
    "an endpoint's body",
    2 * MIB,
    /413.*at most 2 MiB/,
    onLive(async (bytes) =>
      expect(await bodyOf(fetch(`${url}take`, { method: "POST", body: randomBytes(bytes) }))).toBe(bytes),
    ),
  ],
  [
    "a socket message",
    2_000_000,
    "at most 2 MB",
    onLive(async (bytes) => {
      const own = await connect(url);
      const frameOf = (text: string) => ({ op: "action.run", name: "length", args: [text] });
      const text = "x".repeat(bytes - bytesOf({ ...frameOf(""), id: 1 }));
      const reply = await new Promise((resolve, reject) => {
        own.onPush = (frame) => JSON.parse(frame).error && reject(new Error(frame));
        own.must(frameOf(text)).then(resolve, reject);
      }).finally(own.close);
      expect(reply.result).toBe(text.length);
    }),
  ],
  [
    "an app's data, by its setting",
    6_000_000,
    "at most 6 MB",
    onLive(async (bytes) => {
      await load(rowsOf(bytes));
      expect((await stored()).wide.map(bytesOf).sort()).toEqual(partsOf(bytes, 900_000).sort());
    }),
  ],
  ["an upload", 5 * MIB, /413.*at most 5 MiB/, uploading(6 * MIB)],
  ["all uploads", 100 * MIB, /413.*at most 100 MiB/, uploading(5 * MIB), HEAVY],
  [
    "an app's names",
    20,
    "at most 20 names",
    async () => {
      const project = await newApp(capsuleFiles(""));
      const { url: first } = JSON.parse(await project.run("deploy --json"));
      const state = async () => (await fetch(first)).url;
      const rename = async (n: number) =>
        expect((await project.call("PUT", "/live/slug", { slug: `name-${n}` })).url).toBe(await state());
      return { reach: oneByOne(rename, 1), state };
    },
  ],
  [
    "a source file",
    1_000_000,
    "at most 1 MB",
    async () => {
      const project = await newApp(
        capsuleFiles("queries: { size: query(() => data.length) }", {}, 'import data from "./data.json";'),
      );
      async function reach(bytes: number) {
        await project.write({ "server/data.json": jsonOf(bytes - 2) });
        expect(await project.run("lint && build")).toContain(`size: ok, ${bytes - 2}`);
      }
      return { reach, state: async () => (await project.detail()).build.serving };
    },
  ],
  [
    "Lakebed's favicon",
    65_536,
    "at most 65,536 bytes",
    toLakebed((bytes) => ({ "favicon.svg": "<svg/>".padEnd(bytes) })),
    HEAVY,
  ],
  [
    "Lakebed's artifact",
    MIB,
    /artifact .* holds 1,048,577 bytes/,
    tuned(MIB, (n) => ({ "server/data.json": jsonOf(n) })),
    HEAVY,
  ],
  [
    "Lakebed's request",
    2 * MIB,
    "upload holds 2,097,153 bytes",
    tuned(2 * MIB, (n) => ({
      "client/a.json": jsonOf(800_000),
      "client/b.json": jsonOf(n - 800_000),
      "client/index.tsx": 'import a from "./a.json"; import b from "./b.json"; export const App = () => <p>{a}{b}</p>;',
    })),
    HEAVY,
  ],
]);

it("keeps 5,000,000 bytes of Preview's rows with a version, and no more", async () => {
  const put = caller("mutation.run", await connect(previewUrl));
  const kept = [];
  for (const bytes of [5_000_000, 5_000_001]) {
    await app.call("POST", "/preview/reset");
    for (const row of rowsOf(bytes)) await put("put", "wide", row);
    kept.push((await app.call("POST", "/versions", {})).data);
  }
  expect(kept).toEqual(["kept", "too_large"]);
});

heavyTest("keeps the newest 50 releases", async () => {
  const project = await newApp(capsuleFiles(""));
  const deploy = oneByOne((n) => project.run(`echo 'export const n${n} = 0;' >> server/index.ts && deploy`));
  const rollBack = async (id: number) => (await project.request("POST", `/live/releases/${id}/rollback`)).status;
  await deploy(50);
  expect(await rollBack(1)).toBe(200);
  await deploy(51);
  expect([await rollBack(1), await rollBack(2)]).toEqual([404, 200]);
});
