// The limits of a project, a chat and a user. Those on a file, on a project's size, on pictures and on backups are tried
// on both sides with their topics.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { expect, it, onTestFinished } from "vitest";
import { DEFAULT_MODEL, NOTES, until } from "../../support/agent.ts";
import { capsuleFiles } from "../../support/capsules.ts";
import { LOGINS } from "../../support/github/index.ts";
import { OWNER_KEY } from "../../support/owner-key.ts";
import { swatch } from "../../support/pictures.ts";
import { submission } from "../../support/pipeline.ts";
import { startProduct } from "../../support/product.ts";
import { bash, FOREVER, MODEL_KEY } from "../../support/scripted-model.ts";
import { startTeamBuilder } from "../../support/team.ts";
import { bodyOf, HEAVY, heavyTest, oneByOne, partsOf, textOf, tryBothSides } from "./both-sides.ts";

LOGINS.push(...Array.from({ length: 52 }, (_, n) => `user${n}`));
const { owner, model, github, newProject, signIn, invite, openRepo } = await startTeamBuilder();

const DONE = { text: "Done." };
const projects = (user = owner) => user.json("GET", "/v1/projects");

/** A trial in a new project, whose state is what `route` gives. */
const inProject =
  (route: string, reachIn, options = NOTES) =>
  async () => {
    const project = await newProject(options);
    // Or else Preview builds by itself a moment later, which changes the state.
    await project.exec("build");
    return { reach: reachIn(project), state: () => project.call("GET", route) };
  };

const rename = (wrap) => (project) => async (bytes: number) => {
  const body = wrap(`{"name":"${bytes}"}`.padStart(bytes));
  await bodyOf(owner.request(project.path, { method: "PATCH", body, duplex: "half" }));
  expect((await project.detail()).name).toBe(String(bytes));
};

const setSecret = async (project, name: string, value = "") => {
  await project.call("PUT", `/secrets/${name}`, { value });
  expect((await project.call("GET", "/secrets")).names).toContain(name);
};

async function answered(project, text: string, fields = {}) {
  model.play(DONE);
  expect(await project.ask(text, fields)).toMatchObject({ status: "done" });
  return model.requests[0];
}

async function zipOf(files: [name: string, bytes: Uint8Array][]) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level: 0 });
  for (const [name, bytes] of files) {
    await zip.add(name, bytes.length ? new Uint8ArrayReader(bytes) : undefined);
    // Lets `fetch` see that the builder has closed an idle connection.
    await setImmediate();
  }
  return zip.close();
}

async function importZip(zip: Uint8Array) {
  // With no stated length, a zip that is too large is read to its end, and the refusal cannot race the upload.
  const body = zip.length > 110_000_000 ? new Blob([zip]).stream() : zip;
  const { id } = await bodyOf(owner.request("/v1/imports", { method: "POST", body, duplex: "half" }));
  return (await owner.json("GET", `/v1/projects/${id}/files`)).files.map(({ size }) => size);
}

/** A repository of this many bytes. Git's own come on top, so these are tried to within 20 kB. */
const cloning = (contentOf: (size: number, n: number) => Buffer) => async () => {
  const alice = await signIn("alice");
  async function reach(bytes: number) {
    const files = partsOf(bytes, 9_000_000).map(contentOf);
    github.addRepo(`alice/r${bytes}`).commit({ ...files });
    const project = await openRepo(alice, `alice/r${bytes}`);
    for (const [name, file] of files.entries()) expect((await project.bytes(name)).equals(file)).toBe(true);
  }
  return { reach, state: () => projects(alice) };
};

tryBothSides([
  ["a JSON body", 2_000_000, /413.*at most 2 MB/, inProject("", rename(String))],
  [
    "a JSON body of no stated length",
    2_000_000,
    /413.*at most 2 MB/,
    inProject(
      "",
      rename((text) => new Blob([text]).stream()),
    ),
  ],
  [
    "a path",
    1024,
    "at most 1024 bytes",
    inProject("/files", (project) => async (bytes) => {
      await project.write({ [textOf(bytes)]: "kept" });
      expect(await project.read(textOf(bytes))).toBe("kept");
    }),
  ],
  [
    "a message",
    100_000,
    "at most 100000 characters",
    inProject("/chats/main", (project) => async (length) => {
      const text = "é".repeat(length);
      expect((await answered(project, text)).messages.at(-1).text).toContain(text);
    }),
  ],
  [
    "a model's context",
    16_000,
    /contextTokens.*16,000/,
    inProject(
      "/chats/main",
      (project) => (contextTokens) => answered(project, "Hi", { model: { ...model.choice, contextTokens } }),
    ),
    { firstRefused: 15_999 },
  ],
  [
    "an invitation's hours",
    720,
    /hours.*720/,
    inProject("/invites", (project) => async (hours) => {
      const { url } = await project.call("POST", "/invites", { hours });
      expect(await (await signIn("carol")).json("POST", "/v1/join", { invite: url.split("#invite=")[1] })).toEqual({
        id: project.id,
      });
    }),
  ],
  [
    "secrets",
    64,
    "at most 64 secrets",
    inProject("/secrets", (project) => oneByOne((n) => setSecret(project, `K${n}`))),
  ],
  [
    "a secret's name",
    128,
    "up to 128",
    inProject("/secrets", (project) => (length) => setSecret(project, "K".repeat(length))),
  ],
  [
    "a secret's value",
    16_384,
    "at most 16,384 bytes",
    inProject("/secrets", (project) => (bytes) => setSecret(project, `K${bytes}`, textOf(bytes))),
  ],
  [
    "all secrets",
    65_536,
    "at most 65,536 bytes",
    inProject("/secrets", (project) => async (bytes) => {
      for (const [n, part] of partsOf(bytes, 16_384).entries()) await setSecret(project, "ABCDE"[n], textOf(part - 1));
    }),
  ],
  [
    "unfinished runs",
    20,
    "At most 20 messages",
    async () => {
      const project = await newProject(NOTES);
      const gate = Promise.withResolvers();
      model.always(() => ({ ...DONE, pause: gate.promise }));
      const runs = [];
      onTestFinished(async () => {
        gate.resolve();
        for (const run of runs) expect(await project.settled(run)).toMatchObject({ status: "done" });
      });
      return {
        reach: oneByOne(async (n) => runs.push(await project.send(`Message ${n}`))),
        state: async () => (await project.page()).runs.map(({ id }) => id),
      };
    },
  ],
  [
    "members",
    50,
    "at most 50 members",
    inProject("/members", (project) =>
      oneByOne(async (n) => {
        const user = await signIn(`user${n}`);
        await invite(owner, project, user);
        expect(await user.project(project.id).read("notes.txt")).toBe(NOTES.files["notes.txt"]);
      }, 1),
    ),
    HEAVY,
  ],
  [
    "a user's projects",
    200,
    "200 projects",
    async () => {
      const user = await signIn("user0");
      return { reach: oneByOne(() => user.createProject()), state: () => projects(user) };
    },
    HEAVY,
  ],
  [
    "a user's runs",
    10,
    /429.*\b10\b/,
    async () => {
      const user = await signIn("user1");
      const all = await Promise.all(Array.from({ length: 11 }, () => user.createProject(NOTES)));
      model.always(() => ({ ...DONE, pause: FOREVER }));
      const send = async (n: number) => {
        await user.json(
          "POST",
          `${all[n - 1].path}/messages`,
          { text: "Hi", model: DEFAULT_MODEL },
          { "x-model-key": MODEL_KEY },
        );
        await until(() => expect(model.requests).toHaveLength(n));
      };
      onTestFinished(async () => void (await Promise.all(all.map(({ path }) => user.json("DELETE", path)))));
      return { reach: oneByOne(send), state: () => user.json("GET", `${all[10].path}/chats/main`) };
    },
    HEAVY,
  ],
  [
    "the owner key's length",
    16,
    "at least 16 characters",
    async () => ({
      async reach(length: number) {
        const key = OWNER_KEY.slice(0, length);
        const dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
        onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }));
        const product = await startProduct({ OWNER_KEY: key }, undefined, dataDir);
        await product.owner.json("POST", "/v1/sign-in", { key }).finally(product.stop);
      },
      state: projects,
    }),
    { ...HEAVY, firstRefused: 15 },
  ],
  [
    "a zip, with a full project in it",
    110_000_000,
    /413.*at most 110 MB/,
    async () => {
      const sizes = partsOf(100_000_000, 10_000_000);
      const files = sizes.map((size, n) => [`f${n}`, new Uint8Array(randomBytes(size))]);
      const padded = (bytes: number) => zipOf([...files, ["node_modules/padding", new Uint8Array(bytes)]]);
      const unpadded = (await padded(1)).length - 1;
      return {
        reach: async (bytes) => expect(await importZip(await padded(bytes - unpadded))).toEqual(sizes),
        state: projects,
      };
    },
    HEAVY,
  ],
  [
    "a zip's entries",
    100_000,
    "at most 100000 entries",
    async () => ({
      async reach(count: number) {
        const leftOut = Array.from({ length: count - 1 }, (_, n) => [`node_modules/${n}`, new Uint8Array()]);
        expect(await importZip(await zipOf([...leftOut, ["last", new Uint8Array(3)]]))).toEqual([3]);
      },
      state: projects,
    }),
    HEAVY,
  ],
  [
    "a git pack",
    24_980_000,
    "at most 25 MB",
    cloning((size) => randomBytes(size)),
    { ...HEAVY, firstRefused: 25_000_000 },
  ],
  [
    "an unpacked git pack",
    59_980_000,
    "at most 60 MB",
    cloning((size, n) => Buffer.alloc(size, n)),
    { ...HEAVY, firstRefused: 60_000_000 },
  ],
]);

it("gets its refusal to a client that is still sending, every time", async () => {
  const project = await newProject(NOTES);
  for (let tries = 0; tries < 20; tries++)
    await expect(project.write({ big: new Uint8Array(10_000_001) })).rejects.toThrow("at most 10 MB");
});

// These limits cut, and refuse nothing.

it("gives the model 12,000 characters of AGENTS.md", async () => {
  const project = await newProject(NOTES);
  for (const [length, after] of [
    [12_000, ""],
    [12_001, "…\nRead AGENTS.md"],
  ]) {
    await project.write({ "AGENTS.md": "é".repeat(length) });
    const { id: chatId } = await project.call("POST", "/chats", {});
    const [, rules, rest = ""] = /(é{100,})(…\nRead AGENTS.md)?/.exec(
      (await answered(project, "Hi", { chatId })).system,
    );
    expect([rules.length, rest]).toEqual([12_000, after]);
  }
});

it("uses 256,000 tokens of a model's context", async () => {
  const sizes = [];
  for (const contextTokens of [255_999, 256_000, 256_001]) {
    model.play(DONE);
    const project = await newProject(NOTES);
    sizes.push((await project.ask("Hi", { model: { ...model.choice, contextTokens } })).context.size);
  }
  expect(sizes).toEqual([255_999, 256_000, 256_000]);
});

it("lists 20 headless runs on a page", { tags: ["slow"] }, async () => {
  const user = await signIn("user51");
  model.always(() => ({ text: "Not a plan" }));
  const newestFirst = [];
  const reach = oneByOne(async () => newestFirst.unshift((await submission(user).run()).runId));
  async function list(query = "") {
    const { runs, next } = await user.json("GET", `/v1/apps${query}`);
    return { ids: runs.map(({ runId }) => runId), next };
  }
  await reach(20);
  expect(await list()).toEqual({ ids: newestFirst, next: null });
  await reach(21);
  const { ids, next } = await list();
  expect(ids).toEqual(newestFirst.slice(0, 20));
  expect(await list(`?before=${next}`)).toEqual({ ids: newestFirst.slice(20), next: null });
});

it("gives the model 30,000 characters of a tool's result", async () => {
  const project = await newProject({ files: { whole: "x".repeat(30_000), cut: "x".repeat(30_001) } });
  model.play({ calls: [bash("cat whole"), bash("cat cut")] }, DONE);
  await project.ask("Print them");
  expect(model.results()).toEqual(["x".repeat(30_000), expect.stringContaining("left out")]);
});

it("shows the model a chat's newest four pictures", async () => {
  const project = await newProject(NOTES);
  const shown = [];
  for (const shade of [1, 2, 3, 4, 5]) {
    const { id } = await bodyOf(owner.request(`${project.path}/attachments`, { method: "POST", body: swatch(shade) }));
    shown.push((await answered(project, "Look", { attachments: [id] })).messages.flatMap(({ images = [] }) => images));
  }
  const urlOf = (shade: number) => `data:image/png;base64,${swatch(shade).toString("base64")}`;
  expect(shown.slice(3)).toEqual([[1, 2, 3, 4].map(urlOf), [2, 3, 4, 5].map(urlOf)]);
});

heavyTest("tells the model of Preview's newest eight errors", async () => {
  const project = await newProject({ files: capsuleFiles("schema: {}") });
  await project.run("build");
  const log = `${(await project.detail()).previewUrl}__lakebed/log`;
  for (const n of "123456789") await owner.json("POST", log, { level: "error", message: `fault-${n}` });
  expect(
    (await answered(project, "Hi")).messages
      .at(-1)
      .text.match(/(?<=fault-)\d/g)
      .join(""),
  ).toBe("23456789");
});

it("hides a secret of 8 characters, and not one of 7", async () => {
  const project = await newProject({ files: capsuleFiles("queries: { both: query(({ env }) => [env.A, env.B]) }") });
  await project.write({ ".env.lakebed.server": "A=abcdefgh\nB=1234567" });
  expect(await project.run("build")).toContain('["[redacted]","1234567"]');
});

heavyTest("ends a run of 100 steps, and stops one that needs 101", async () => {
  const ends = [];
  for (const steps of [100, 101]) {
    model.play(...Array.from({ length: steps - 1 }, (_, step) => ({ calls: [bash(`echo ${step}`)] })), DONE);
    const { status, usage } = await (await newProject(NOTES)).ask("Loop");
    ends.push([status, usage.steps]);
  }
  expect(ends).toEqual([
    ["done", 100],
    ["stopped", 100],
  ]);
});
