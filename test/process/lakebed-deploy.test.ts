import { describe, expect, it } from "vitest";
import { capsuleFiles, TODO_SERVER, todoFiles } from "../support/capsules.ts";
import { startLakebedBuilder } from "../support/lakebed/builder.ts";
import { bash } from "../support/scripted-model.ts";

const { lakebed, model, product, newApp } = await startLakebedBuilder({ LAKEBED_WAIT_SECONDS: "10" });

const addTodo = (app, text = "Milk") => app.call(app.upload.app.mutations.add, [text], "guest:a", true);

const seeded = (body: string) =>
  capsuleFiles(`
  schema: { items: table({ name: string(), by: userId() }) },
  queries: { items: query((ctx) => ctx.db.items.withIndex("by_creation").collect()) },
  mutations: { seed: mutation(async (ctx) => {
    if (ctx.auth.userId !== ctx.env.OWNER_USER_ID) throw new Error("Only the owner can seed");
    ${body}
  }) }`);
const ONE_ITEM = 'await ctx.db.items.insert({ name: "First", by: ctx.auth.requireSignedIn().userId });';

describe("an anonymous deploy", () => {
  it("shows its expiry, and is updated in place with its data, even after a crash", async () => {
    const project = await newApp();
    const { url, text, expiresAt, remote, app } = await project.deployed();
    expect(expiresAt).toBe(remote.expiresAt);
    expect(text).toContain(`Deployed: ${url}\nIt expires at ${expiresAt}`);
    await addTodo(app);

    await product.crashAndRestart();
    await project.run("sed -i 's/Todos/Chores/' server/index.ts");
    expect(await project.deployed()).toMatchObject({ url, expiresAt });
    expect(lakebed.uploads).toEqual(["POST /v1/anonymous-deploys", `PUT /v1/deploys/${remote.deployId}`]);
    expect(app.upload.artifact.name).toBe("Chores");
    expect(app.rows("todos")).toHaveLength(1);
    expect((await project.call("GET", "/lakebed")).deploy).toEqual({
      deployId: remote.deployId,
      url,
      expiresAt,
      claimUrl: lakebed.claimUrlOf(remote),
    });
    expect(await project.detail()).toMatchObject({ live: null, lakebed: { url } });
  });

  it("keeps its claim link from the model, the shell, the files, the pages' events and the log", async () => {
    const project = await newApp();
    const tab = await project.watch();
    model.play(
      { calls: [bash("deploy | tee out.txt; deploy --json | tee out.json")] },
      () => {
        const remote = lakebed.deploys.at(-1);
        lakebed.hooks.beforeUpload = () =>
          Response.json({ error: `No: ${remote.claimToken}`, hint: lakebed.claimUrlOf(remote) }, { status: 400 });
        return { calls: [bash("deploy; grep -r tok_ /app /tmp; logs")] };
      },
      { text: "Done." },
    );
    await project.ask("Put it on Lakebed");
    const { claimToken, app } = lakebed.deploys.at(-1);
    expect(model.results()).toEqual([expect.stringContaining(app.url), expect.stringContaining("No: [redacted]")]);
    const seen = [model.requests, await project.page(), tab.events, await project.detail(), product.output()];
    expect(JSON.stringify([...seen, await project.run("cat out.*")])).not.toContain(claimToken);
    expect((await fetch(`${product.origin}${project.path}/lakebed`)).status).toBe(401);
    tab.close();
  });

  it.each([404, 410] as const)("is created anew after %i, whenever that is learnt", async (status) => {
    const project = await newApp();
    const first = await project.deployed();
    first.remote.gone = status;
    const second = await project.deployed();
    expect(second.text).toContain(`The earlier deploy, ${first.url}, has expired or is gone`);
    lakebed.hooks.beforeUpload = () => {
      second.remote.gone = status;
    };
    const third = await project.deployed();
    expect(new Set([first.url, second.url, third.url]).size).toBe(3);
    expect((await project.deployed()).url).toBe(third.url);
    expect((await project.call("GET", "/lakebed")).deploy.claimUrl).toBe(lakebed.claimUrlOf(third.remote));
  });
});

describe("the target", () => {
  it("is remembered from a deploy or set by a route, and lint follows it", async () => {
    const project = await newApp(todoFiles({ "shared/note.ts": "// process the order\nexport {};" }));
    expect(await project.deploy()).toMatchObject({
      ok: false,
      forceable: true,
      text: expect.stringContaining("process"),
    });
    expect(await project.run("deploy --target builtin")).toContain(
      `http://todos.localhost:${new URL(product.origin).port}/`,
    );
    expect((await project.detail()).target).toBe("builtin");
    expect((await project.exec("lint")).exitCode).toBe(0);
    await project.call("PUT", "/target", { target: "lakebed" });
    expect((await project.exec("lint")).exitCode).toBe(1);
    expect((await project.exec("deploy --target moon")).stderr).toMatch(/target: .*builtin.*lakebed/);
    expect(lakebed.uploads).toEqual([]);
  });

  it("takes type errors and failing tests from a person, and never from the agent", async () => {
    const failing = 'import { expect, test } from "lakebed/testing"; test("sum", () => expect(1).toBe(2));';
    const project = await newApp(todoFiles({ "shared/a.ts": 'export const a: number = "";', "a.test.ts": failing }));
    model.play(
      { calls: [bash("deploy")] },
      { calls: [bash("deploy --force")] },
      { calls: [bash("deploy --confirm anything")] },
      { text: "It fails." },
    );
    await project.ask("Deploy");
    expect(model.results()).toEqual([
      expect.stringContaining("Not deployed: lint and tests failed"),
      expect.stringContaining("Only a person can deploy with --force"),
      expect.stringContaining("Only a person can deploy with --confirm"),
    ]);
    expect(lakebed.uploads).toEqual([]);
    expect((await project.deployed({ force: true })).text).toContain("Deployed although lint and tests failed");
  });
});

describe("a refusal", () => {
  const quota = { code: "lakebed_quota_exceeded", bucket: "anonymous_creates", resetAt: "2031-01-02T00:00:00Z" };
  it.each([
    [
      Response.json({ error: "Over quota.", ...quota }, { status: 429 }),
      /quota \(anonymous_creates\).* after 2031-01-02/,
    ],
    [new Response("Slow down", { status: 429, headers: { "retry-after": "90" } }), /"Slow down".* after 90 seconds/],
    [Response.json({ error: { message: "Auth is down" } }, { status: 503 }), /503, "Auth is down".* Lakebed's side/],
    [Response.json({ message: "Too old", hint: "Upgrade." }, { status: 400 }), /400, "Too old Upgrade\."/],
    [new Response("<html>Welcome</html>"), /200 with no valid JSON body/],
    [Response.redirect(lakebed.cdn.origin, 307), /answered 307/],
  ])("is explained, and is no success: %#", async (answer, cause) => {
    const project = await newApp();
    lakebed.hooks.beforeUpload = () => answer;
    expect(await project.exec("deploy")).toEqual({ stdout: "", stderr: expect.stringMatching(cause), exitCode: 1 });
    expect((await project.detail()).lakebed).toBeNull();
  });

  it("to drop a table with rows lasts until a person confirms that very count", async () => {
    const project = await newApp(capsuleFiles(TODO_SERVER.replace("schema: {", "schema: { unused: table({}),")));
    const { app } = await project.deployed();
    await addTodo(app);
    await project.write(capsuleFiles(""));
    const { ok, confirmations, text } = await project.deploy();
    expect(ok).toBe(false);
    expect(confirmations).toEqual([{ id: expect.any(String), message: expect.stringMatching(/table todos.* 1 row /) }]);
    expect(text).toContain(`deploy --target lakebed --confirm ${confirmations[0].id}`);

    await addTodo(app, "Eggs");
    const again = await project.deploy({ confirm: [confirmations[0].id] });
    expect(again.confirmations[0].message).toContain("2 rows");
    app.outages = [500];
    expect((await project.deploy()).text).toMatch(/409, .*The schema drops a table.* Put the table back/);
    expect(app.rows("todos")).toHaveLength(2);

    await project.run(`deploy --confirm ${again.confirmations[0].id}`);
    expect(app.counts()).toEqual({});
  });
});

describe("the probe", () => {
  it("waits out a new address's 404 and 503", async () => {
    lakebed.hooks.afterUpload = ({ app }) => app.outages.push(404, 503, 404);
    expect((await (await newApp()).deployed()).app.outages).toEqual([]);
  });

  it("gives up on a page that stays away", { tags: ["slow"] }, async () => {
    lakebed.hooks.afterUpload = ({ app }) => app.outages.push(...Array(1000).fill(503));
    const { ok, text, url } = await (await newApp()).deploy();
    expect([ok, url]).toEqual([false, undefined]);
    expect(text).toMatch(/does not work: \/ answered 503, "Not ready" \(waited 10 s\)/);
  });

  it("fails a deploy whose query fails there, and the next deploy repairs the same one", async () => {
    const project = await newApp();
    const { app, url } = await project.deployed();
    app.breakage = "bridge.scan is not a function";
    expect(await project.deploy()).toEqual({
      ok: false,
      code: "refused",
      text: `Lakebed took the upload, but the app at ${url} does not work: query mine failed: bridge.scan is not a function`,
    });
    expect((await project.detail()).lakebed).toBeNull();
    app.breakage = undefined;
    expect((await project.deployed()).url).toBe(url);
  });

  it("skips a query that turns guests away, and runs a paginated one", async () => {
    const project = await newApp(
      capsuleFiles(`schema: { items: table({}) }, queries: {
        admin: query((ctx) => ctx.auth.requireSignedIn().userId),
        pages: query((ctx, args: { pagination: { cursor: string | null; numItems: number } }) => ctx.db.items.withIndex("by_creation").paginate(args.pagination)),
      }`),
    );
    const { app, notes } = await project.deployed();
    expect(notes).toEqual([]);
    app.breakage = "Broken";
    expect((await project.deploy()).text).toContain("query pages failed");
  });

  it("says when it could run no query", async () => {
    expect((await (await newApp(capsuleFiles(""))).deployed()).text).toContain("none was run on Lakebed");
    const closed = await newApp(capsuleFiles(`auth: { requireSignIn: true }, ${TODO_SERVER}`));
    expect((await closed.deployed()).text).toContain("needs a Google sign-in, so no query was run");
  });

  it("runs seed once, as the owner, and leaves it closed to visitors", async () => {
    const project = await newApp(seeded(ONE_ITEM));
    const { app } = await project.deployed();
    expect(app.rows("items")).toMatchObject([{ name: "First" }]);
    const [digest] = /[0-9a-f]{64}/.exec(app.upload.serverCode);
    for (const args of [[], [digest]])
      await expect(app.call(app.upload.app.mutations.seed, args, "guest:a", true)).rejects.toThrow("Only the owner");
    app.tables.clear();
    await project.deployed();
    expect(app.rows("items")).toEqual([]);
  });

  it("fails a deploy whose seed leaves no rows, and seeds it once that is fixed", async () => {
    const project = await newApp(seeded(""));
    expect(await project.deploy()).toMatchObject({
      ok: false,
      text: expect.stringContaining("seed ran and left no rows"),
    });
    await project.write(seeded(ONE_ITEM));
    const { app, remote } = await project.deployed();
    expect(lakebed.uploads.at(-1)).toBe(`PUT /v1/deploys/${remote.deployId}`);
    expect(app.rows("items")).toHaveLength(1);
  });
});
