import { once } from "node:events";
import { createServer } from "node:net";
import { LLMock } from "@copilotkit/aimock";
import { afterAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { startBuilder, until } from "../support/agent.ts";
import { aiApp, PNG, PNG_URL } from "../support/ai-app.ts";
import { FOREVER, MODEL_KEY } from "../support/scripted-model.ts";

const ZEN_KEY = "the-servers-own-zen-key";
const ZEN = { provider: "opencode", id: "muse-spark-1.3" };
const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

const mock = new LLMock({ port: 0, host: "127.0.0.1" });
mock.addFixtures([
  { match: { userMessage: "does not fit" }, response: { content: '```json\n{"city":"Évora"}\n```' } },
  { match: { userMessage: "Where" }, response: { content: "In Évora." } },
]);
const mockOrigin = await mock.start();
afterAll(() => mock.stop());

const origins = ["ANTHROPIC", "OPENAI", "GEMINI", "OPENROUTER"].map((name) => [`${name}_ORIGIN`, mockOrigin]);
const { model, owner, product } = await startBuilder({ OPENCODE_ZEN_KEY: ZEN_KEY, ...Object.fromEntries(origins) });
const { providers } = await owner.json("GET", "/v1/models");
const project = await owner.createProject({ files: aiApp() });
const { url } = JSON.parse(await project.run("deploy --json"));

const route = `${project.path}/connections/ai`;
const connect = (body: object) => owner.json("PUT", route, body);
const spent = async () => (await owner.json("GET", route)).today.live.dollars;
const ask = async (options: object) =>
  (await fetch(`${url}ask`, { method: "POST", body: JSON.stringify(options) })).json();
const logs = () => project.run("logs --live");

beforeEach(() => connect({ model: ZEN, key: MODEL_KEY, dailyDollars: 100, visitorCalls: 1000 }));

describe("ctx.ai in a live app", () => {
  it.each([
    ["anthropic", /sonnet/, "/v1/messages"],
    ["openai", /^gpt-5/, "/v1/responses"],
    ["google", /^gemini/, ":streamGenerateContent"],
    ["openrouter", /^google\/gemini/, "/chat/completions"],
    ["custom", /./, "/v1/chat/completions"],
  ])("gives text, and a value on its second try, from %s", async (provider, name, path) => {
    const listed = providers.find(({ id }) => id === provider)?.models.find(({ id }) => name.test(id));
    const choice = listed ? { provider, id: listed.id } : { provider, id: "llama", baseUrl: `${mockOrigin}/v1` };
    await connect({ model: choice, key: "a-key-for-aimock" });
    const messages = [
      { role: "user", content: "Hello" },
      { role: "assistant", content: "Olá" },
    ];
    expect(await ask({ system: "Be brief", messages, prompt: "Where?" })).toEqual({ value: "In Évora." });
    expect(mock.getLastRequest().path).toContain(path);
    expect(JSON.stringify(mock.getLastRequest().body)).toMatch(/Be brief.*Hello.*Olá.*Where\?/);
    expect(await ask({ prompt: "Where?", schema: CITY, images: [PNG_URL] })).toEqual({ value: { city: "Évora" } });
  });

  it.each([
    [ZEN, "/inference/openai/v1/responses"],
    [{ provider: "opencode-go", id: "muse-spark-1.3-contributor" }, "/inference/go/openai/v1/responses"],
    [model.choice, "/v1/chat/completions"],
  ])("sends the app's own key, the schema and the pictures to %j", async (choice, path) => {
    await connect({ model: choice, key: MODEL_KEY });
    model.play({ text: '<think>Hm</think>Here: {"city":"Faro","extra":1}' });
    expect(await ask({ prompt: "Where?", schema: CITY, images: [PNG_URL], maxTokens: 500 })).toEqual({
      value: { city: "Faro" },
    });
    const [request] = model.requests;
    expect(request).toMatchObject({ path, key: MODEL_KEY, tools: [], messages: [{ text: "Where?" }] });
    expect(request.messages[0].images.join()).toContain(PNG.toString("base64"));
    expect(request.system).toContain(JSON.stringify(CITY));
    expect(request.body.max_output_tokens ?? request.body.max_tokens).toBe(500);
  });

  it("never uses the builder's key, and sends a key only where it was given for", async () => {
    const put = async (body: object) => (await (await owner.requestJson("PUT", route, body)).json()).error?.message;
    expect(await put({ model: { provider: "openai", id: "gpt-5" } })).toBe("key: Give a key for this provider");
    expect(await put({ key: "" })).toBe("key: Give a key for this provider");
    expect(await put({ model: { ...ZEN, id: "nothing" } })).toContain('has no model "nothing"');
    expect(await connect({ model: model.choice })).toMatchObject({ isConnected: true, hasKey: false });
    expect((await owner.json("POST", `${route}/test`)).message).toContain("Invalid API key none");

    await owner.json("DELETE", route);
    model.play();
    expect(await put({ model: ZEN })).toBe("key: Give a key for this provider");
    expect((await ask({ prompt: "Hi" })).error).toBe(
      "This app's AI is not set up yet. Its owner connects a model in Publish",
    );
    expect(model.requests).toEqual([]);
  });

  it("tells the owner what a provider said, and tells a visitor nothing of it", async () => {
    const before = await spent();
    const broke = { status: 402, body: { error: { message: `Acme Ltd owes $12.40 on ${MODEL_KEY}` } } };
    model.play(
      broke,
      broke,
      { text: `Your key is ${MODEL_KEY}`, usage: { input: 1000, output: 2000 } },
      { text: "OK" },
    );
    expect(await ask({ prompt: "Hi" })).toEqual({ error: "This app's AI could not answer. The app's log says why" });
    expect(await spent()).toBe(before);
    const tested = await owner.json("POST", `${route}/test`);
    expect(tested).toMatchObject({ ok: false, failure: "quota" });
    for (const told of [tested.message, await logs()])
      expect(told).toMatch(/is used up: .*owes \$12.40 on \[redacted\]/);

    expect(await ask({ prompt: "Hi" })).toEqual({ value: "Your key is [redacted]" });
    const { price } = await owner.json("GET", route);
    expect((await spent()) - before).toBeCloseTo((1000 * price.input + 2000 * price.output) / 1e6, 6);
    expect(await owner.json("POST", `${route}/test`)).toMatchObject({ ok: true });
    expect(JSON.stringify(await owner.json("GET", route)) + product.output()).not.toContain(MODEL_KEY);
  });

  it("asks a busy provider once more, and fails for a reply that is cut off, broken or empty", async () => {
    const busy = { status: 503, body: { error: { message: "Overloaded" } } };
    model.play(busy, { text: "Now" }, busy, busy);
    expect(await ask({ prompt: "Hi" })).toEqual({ value: "Now" });
    expect((await ask({ prompt: "Hi" })).error).toBe("The AI is busy or out of reach. Try again in a while");

    model.play(
      { text: "Once upon", cutOff: true },
      { text: '{"city":', cutOff: true },
      {},
      { text: "Ha", hangUp: true },
    );
    expect(await ask({ prompt: "Hi" })).toEqual({ value: "Once upon" });
    for (const schema of [CITY, undefined, undefined])
      expect(await ask({ prompt: "Hi", schema })).toHaveProperty("error");
    expect(model.requests).toHaveLength(4);
    expect(await logs()).toMatch(/cut short at 4000 tokens.*reply was empty/s);
  });

  it("spends nothing on a server that hangs up at once, or on pictures for a model with no vision", async () => {
    const [before, server] = [await spent(), createServer((socket) => socket.destroy())];
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    await connect({ model: { ...model.choice, baseUrl: `http://127.0.0.1:${server.address().port}/v1` } });
    expect((await ask({ prompt: "Hi" })).error).toContain("out of reach");
    expect(await owner.json("POST", `${route}/test`)).toMatchObject({ ok: false, failure: "unavailable" });

    const { id } = providers[0].models.find(({ vision }) => !vision);
    await connect({ model: { ...ZEN, id }, key: MODEL_KEY });
    expect((await ask({ prompt: "Hi", images: [PNG_URL] })).error).toContain("could not answer");
    expect(await logs()).toContain("cannot read images");
    expect(await spent()).toBe(before);
  });

  it("keeps to the cap with many calls at once, and after a crash during them", async () => {
    // Each call could cost $1, and the live app has four fifths of the cap.
    const price = { input: 0, output: 250 };
    await connect({ model: model.choice, key: MODEL_KEY, price, dailyDollars: ((await spent()) + 3.5) / 0.8 });
    const before = await spent();
    const { url: link } = await owner.json("POST", `${project.path}/live/owner-link`);
    const cookie = (await fetch(link, { redirect: "manual" })).headers.getSetCookie().map((set) => set.split(";")[0]);
    const askAsOwner = async () =>
      (
        await fetch(`${url}ask`, { method: "POST", headers: { cookie: cookie.join("; ") }, body: '{"prompt":"Hi"}' })
      ).json();

    const together = (count: number) => Promise.all(Array.from({ length: count }, askAsOwner));
    const refused = { error: "This app has reached its limit on AI for today. Try again tomorrow" };

    // Those that find the cap reserved wait for the others, which cost a cent.
    model.always(() => ({
      text: "Cheap",
      usage: { input: 1, output: 40 },
      pause: until(() => expect(model.requests[2]).toBeDefined()),
    }));
    expect(await together(10)).toEqual(Array(10).fill({ value: "Cheap" }));

    model.always(() => ({ text: "Wait", pause: FOREVER }));
    const lost = together(10).catch(() => {});
    await until(() => expect(model.requests).toHaveLength(3));
    expect((await spent()) - before).toBeCloseTo(3.1, 6);
    await product.crashAndRestart();
    await lost;
    expect((await spent()) - before).toBeCloseTo(3.1, 6);
    expect(await together(10)).toEqual(Array(10).fill(refused));
    expect(model.requests).toHaveLength(3);
  });
});
