import { LLMock } from "@copilotkit/aimock";
import { afterAll, describe, expect, it } from "vitest";
import { NOTES, startBuilder } from "../support/agent.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

const ZEN_KEY = "the-servers-own-zen-key";

// aimock is another party's reading of the four protocols, so it is a second opinion beside the scripted model.
const mock = new LLMock({ port: 0, host: "127.0.0.1" });
const write = { name: "write_file", arguments: JSON.stringify({ path: "hello.txt", content: "héllo\n" }) };
mock.addFixtures([
  { match: { hasToolResult: true }, response: { content: "Written." } },
  // Gemini ends a reply that calls a tool as it ends any other.
  { match: { userMessage: "gemini" }, response: { toolCalls: [write], finishReason: "stop" } },
  { match: { userMessage: "Write" }, response: { toolCalls: [write] } },
]);
const mockOrigin = await mock.start();
const anyKey = await startScriptedModel(() => ({ text: "Hello." }), { key: null });
afterAll(() => Promise.all([mock.stop(), anyKey.stop()]).then(() => {}));

const { newProject, owner, hasKept } = await startBuilder({
  OPENCODE_ZEN_KEY: ZEN_KEY,
  OPENCODE_ORIGIN: anyKey.origin,
  ANTHROPIC_ORIGIN: mockOrigin,
  OPENAI_ORIGIN: mockOrigin,
  GEMINI_ORIGIN: mockOrigin,
  OPENROUTER_ORIGIN: mockOrigin,
});
const { providers } = await owner.json("GET", "/v1/models");

describe("a tool-calling run", () => {
  it.each([
    ["anthropic", /sonnet/, "/v1/messages"],
    ["openai", /^gpt-5/, "/v1/responses"],
    ["google", /^gemini/, ":streamGenerateContent"],
    ["openrouter", /^z-ai/, "/chat/completions"],
    ["custom", /./, "/v1/chat/completions"],
  ])("works on %s", async (provider, name, path) => {
    const project = await newProject(NOTES);
    const listed = providers.find(({ id }) => id === provider)?.models.find(({ id }) => name.test(id));
    const model = listed ? { provider, id: listed.id } : { provider, id: "llama", baseUrl: `${mockOrigin}/v1/` };
    const run = await project.ask(`Write with ${model.id}`, { model });
    expect([run.status, run.usage.steps], run.error).toEqual(["done", 2]);
    expect(await project.read("hello.txt")).toBe("héllo\n");
    expect(mock.getLastRequest().path).toContain(path);
  });
});

describe("the fallback key", () => {
  it("goes to Zen when a message brings none, and to nobody else", async () => {
    const project = await newProject(NOTES);
    const go = { provider: "opencode-go", id: "muse-spark-1.3-contributor" };
    await project.ask("No key", {}, null);
    await project.ask("My key", {}, "my-own-zen-key");
    await project.ask("Custom, at Zen's own address", { model: anyKey.choice }, null);
    await project.ask("Go", { model: go }, "my-own-go-key");
    expect(anyKey.requests.map(({ path, key }) => [path, key])).toEqual([
      ["/inference/openai/v1/responses", ZEN_KEY],
      ["/inference/openai/v1/responses", "my-own-zen-key"],
      ["/v1/chat/completions", "none"],
      ["/inference/go/openai/v1/responses", "my-own-go-key"],
    ]);

    for (const { id: provider, models, hasFallbackKey } of providers.slice(1)) {
      const response = await project.request(
        "POST",
        "/messages",
        { text: "Hi", model: { provider, id: models[0].id } },
        null,
      );
      expect([hasFallbackKey, (await response.json()).error.code]).toEqual([false, "model_key_required"]);
    }
    expect(providers[0].hasFallbackKey).toBe(true);
    expect(hasKept(ZEN_KEY)).toBe(false);
  });
});
