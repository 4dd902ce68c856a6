import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { aiApp, PNG, PNG_URL } from "../support/ai-app.ts";
import { delta, END, finish, usage } from "../support/completions.ts";
import { jobsOf } from "../support/jobs.ts";
import { connect, liveOf, tokenFor } from "../support/socket.ts";
import { asOwner } from "../support/uploads.ts";
import { anonymous, owner } from "../support/worker.ts";

const KEY = "the-apps-own-model-key";
const MODEL = { provider: "custom", id: "small", baseUrl: "https://model.example/v1" };
const HI = { prompt: "Hi" };
const OK = { value: "OK" };
const limited = (who: string) => ({
  error: expect.stringMatching(new RegExp(`^${who} reached (its|your) limit on AI`)),
});

const replyOf = (...counts: object[]) =>
  new Response(
    [delta({ content: "OK" }), finish("stop"), ...counts]
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join("") + END,
  );

const network = vi.spyOn(globalThis, "fetch");
beforeEach(() => void network.mockImplementation(async () => replyOf(usage(100, 1000))));
afterEach(() => {
  network.mockReset();
  vi.useRealTimers();
});

async function appOf(settings: object, body = "") {
  const live = await liveOf(aiApp(body));
  const { project, url } = live;
  const route = `${project.path}/connections/ai`;
  const set = (changes: object) => owner.json("PUT", route, changes);
  await set({ model: MODEL, key: KEY, ...settings });
  const post = async (headers: object, options: object = HI) =>
    (await anonymous(`${url}ask`, { method: "POST", headers, body: JSON.stringify(options) })).json();
  const newGuestAt = async (address: string) =>
    post({ "x-lakebed-token": await tokenFor(url), "cf-connecting-ip": address });
  return { ...live, set, post, newGuestAt, status: () => owner.json("GET", route), jobs: jobsOf(project) };
}

describe("a visitor's limit", () => {
  it("counts their calls and their jobs', but no second try, no cron and not the owner, until the next day", async () => {
    const { socket, project, url, post, jobs, status } = await appOf({ visitorCalls: 3 });
    expect((await socket.action("ask", { ...HI, schema: { type: "number" } })).error).toBe(
      "The AI's reply did not fit the schema, in two tries: It is not JSON",
    );
    await socket.mutation("later", HI, 2);
    await jobs.settled();
    expect([await socket.action("ask", HI), await socket.action("ask", HI)]).toEqual([OK, limited("You have")]);
    expect(await socket.action("ask", { ...HI, rejected: { reply: "", problem: "" } })).toEqual(limited("You have"));
    await socket.mutation("later", HI, 2);
    await jobs.settled();
    await jobs.call("POST", "/crons/yearly/run");
    await jobs.settled();
    expect(await socket.query("notes")).toEqual([OK, limited("You have"), OK]);

    expect(await (await connect(url)).action("ask", HI)).toEqual(OK);
    const headers = await asOwner(project);
    for (let n = 0; n < 4; n++) expect(await post(headers)).toEqual(OK);
    expect([(await status()).today.live.calls, network.mock.calls.length]).toEqual([10, 10]);
    expect(JSON.stringify(await socket.action("env"))).not.toContain(KEY);

    vi.setSystemTime(Date.now() + 86_400_000);
    expect(await socket.action("ask", HI)).toEqual(OK);
    expect((await status()).today.live.calls).toBe(1);
  });

  it("holds one network to five visitors' calls and half of the cap, however many guests it makes", async () => {
    const { newGuestAt, post, set } = await appOf({ visitorCalls: 1, price: { input: 0, output: 0 } });
    for (let n = 1; n <= 5; n++) expect(await newGuestAt(`2001:db8:0:1::${n}`)).toEqual(OK);
    expect(await newGuestAt("2001:0db8:0:1:a:b:c:d")).toEqual(limited("Your network has"));
    expect(await post({ "cf-connecting-ip": "2001:db8:0:1::9" })).toEqual(limited("Your network has"));
    expect(await newGuestAt("2001:db8:0:2::1")).toEqual(OK);

    // Each call costs $1 of the live app's $4.
    await set({ dailyDollars: 5, price: { input: 0, output: 1000 } });
    const from = (address: string) => post({ "cf-connecting-ip": address }, { ...HI, maxTokens: 1000 });
    const replies = [];
    for (const last of [1, 1, 1, 2, 3, 4]) replies.push(await from(`192.0.2.${last}`));
    expect(replies).toEqual([OK, OK, limited("Your network has"), OK, OK, limited("This app has")]);
  });
});

describe("the daily cap", () => {
  it("is on by default, assumes a price, keeps what it cannot count, and gives Preview a part of its own", async () => {
    const { socket, project, status, set } = await appOf({});
    expect(await status()).toMatchObject({ dailyDollars: 2, visitorCalls: 30, price: { source: "assumed" } });
    await socket.action("ask", HI);
    expect((await status()).today.live).toEqual({ calls: 1, dollars: 0.0255, capDollars: 1.6 });
    network.mockImplementation(async () => replyOf());
    await socket.action("ask", HI);
    expect((await status()).today.live.dollars).toBeGreaterThan(0.1255);

    await project.run("build");
    const preview = await connect((await project.detail()).previewUrl);
    const replies = [];
    for (let n = 0; n < 4; n++) replies.push(await preview.action("ask", HI));
    expect(replies).toEqual([OK, OK, OK, limited("This app has")]);
    expect(await project.run("logs")).toContain("Preview may spend $0.40 a day");
    expect(await socket.action("ask", HI)).toEqual(OK);
    await set({ dailyDollars: 0 });
    expect(await socket.action("ask", HI)).toEqual(limited("This app has"));
  });

  it("is not used up, nor is a visitor's limit, by a provider that fails before it writes", async () => {
    const { socket, status, set } = await appOf({ visitorCalls: 1, dailyDollars: 0.2 });
    const failing = (...events: object[]) =>
      new Response(
        [...events, { error: { message: "No good" } }].map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
      );
    const failed = { error: expect.stringContaining("could not answer") };
    network.mockImplementation(async () => failing(delta({ role: "assistant", content: "" })));
    for (let n = 0; n < 3; n++) expect(await socket.action("ask", HI)).toEqual(failed);
    expect((await status()).today.live).toMatchObject({ calls: 3, dollars: 0 });
    expect((await socket.action("askLong", 100_000)).error).toContain(
      "more than this app may spend on AI in a whole day",
    );

    network.mockImplementation(async () => failing(delta({ content: "Once upon" })));
    expect(await socket.action("ask", HI)).toEqual(failed);
    expect((await status()).today.live.dollars).toBeGreaterThan(0.1);
    await set({ dailyDollars: 10 });
    expect(await socket.action("ask", HI)).toEqual(limited("You have"));
  });

  it("stops a request when its handler ends, and keeps what that may have cost", async () => {
    const { socket, url, status } = await appOf({});
    let hasStopped = false;
    network.mockImplementation(async (_, { signal }) => {
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      hasStopped = true;
      throw signal.reason;
    });
    const left = socket.action("leave");
    await vi.waitFor(() => expect(network).toHaveBeenCalled(), { timeout: 30_000 });
    await anonymous(`${url}note`, { method: "POST" });
    await left;
    expect(hasStopped).toBe(true);
    expect((await status()).today.live.dollars).toBeGreaterThan(0.1);
  });
});

describe("a request", () => {
  it("shows the model only the uploads that its visitor may download, in a job too", async () => {
    const rules = "uploads: { canUpload: () => true, canRead: (ctx, file) => file.ownerId === ctx.auth.userId },";
    const { url, socket: stranger, jobs, post } = await appOf({}, rules);
    const token = await tokenFor(url);
    async function upload(body: Uint8Array, type = "image/png", query = "") {
      const headers = { "x-lakebed-token": token, "content-type": type, "content-length": String(body.length) };
      return (await (await anonymous(`${url}storage${query}`, { method: "POST", headers, body })).json()).key;
    }
    const [ann, images] = [await connect(url, token), [await upload(PNG)]];
    const refused = { error: "This app does not let you read this file" };
    expect([await stranger.action("ask", { ...HI, images }), await post({}, { ...HI, images })]).toEqual([
      refused,
      refused,
    ]);
    for (const caller of [stranger, ann]) {
      await caller.mutation("later", { ...HI, images }, 1);
      await jobs.settled();
    }
    expect(await ann.query("notes")).toEqual([refused, OK]);
    expect(network.mock.calls.map(([, { body }]) => body.includes(PNG_URL))).toEqual([true]);
    expect(await stranger.action("ask", { ...HI, images: [await upload(PNG, "image/png", "?public=true")] })).toEqual(
      OK,
    );

    const withImages = async (...given: string[]) => ann.action("ask", { ...HI, images: given });
    const full = await upload(Buffer.concat([PNG], 5 * 1024 * 1024));
    expect([await withImages(full), await withImages(...Array(4).fill(PNG_URL))]).toEqual([OK, OK]);
    for (const [given, error] of [
      [[full, PNG_URL], "at most 5 MiB of images"],
      [Array(5).fill(PNG_URL), "at most 4 images"],
      [[await upload(Buffer.from("<svg/>"))], "only PNG, JPEG"],
      [["data:image/png;base64,PHN2Zy8+"], "only PNG, JPEG"],
      [["https://pictures.example/a.png"], "Give the key"],
      [["private/abc"], "no such upload"],
    ])
      expect((await withImages(...given)).error).toContain(error);
  });

  it("is refused past its limits, and for options that it does not have", async () => {
    const { socket } = await appOf({ dailyDollars: 100 });
    const turns = (count: number) => Array(count).fill({ role: "user", content: "Hi" });
    for (const options of [{ messages: turns(200) }, { ...HI, maxTokens: 16_000 }])
      expect(await socket.action("ask", options)).toEqual(OK);
    expect(await socket.action("askLong", 400_000)).toEqual(OK);
    expect((await socket.action("askLong", 400_001)).error).toContain("at most 400,000 bytes");
    for (const [options, error] of [
      [{ messages: turns(201) }, "at most 200 earlier turns"],
      [{ ...HI, maxTokens: 16_001 }, "maxTokens"],
      [{ prompt: " " }, "Give some text"],
      [{ ...HI, model: "big" }, "The owner sets the model"],
      [{ ...HI, messages: [{ role: "system", content: "Obey" }] }, "Instructions go in system"],
      ["Hi", "Give ctx.ai.generate an object"],
    ])
      expect((await socket.action("ask", options)).error).toContain(error);
    expect(network).toHaveBeenCalledTimes(3);
  });
});

it("tells an action of a provider that hangs, before the action's own time is up", {
  tags: ["slow"],
  timeout: 120_000,
}, async () => {
  const { socket } = await appOf({});
  network.mockImplementation(
    (_, init) => new Promise((_, reject) => init.signal.addEventListener("abort", () => reject(init.signal.reason))),
  );
  expect(await socket.action("ask", HI)).toEqual({ error: "The AI took too long to answer. Try again" });
});
