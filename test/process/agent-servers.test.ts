import { describe, expect, it } from "vitest";
import { tokensIn } from "../../scripts/demo/model-server.ts";
import { NOTES, warmBuilder } from "../support/agent.ts";
import { serveLoopback } from "../support/loopback.ts";
import { plan, submission } from "../support/pipeline.ts";
import { bash, MODEL_KEY, type ModelRequest, type Reply } from "../support/scripted-model.ts";

const { model, newProject, owner } = await warmBuilder();

const DONE = { text: "Done." };
const CUSTOM = { model: model.choice };
const refusal = (status: number, message: string, headers = {}) => ({ status, body: { error: { message } }, headers });
const run = (command: string) => ({ calls: [bash(command)] });
const isNudge = ({ messages }: ModelRequest) => messages.at(-1).text.includes("same tool calls");

describe("a model that repeats itself", () => {
  it.each<[string, string[], number]>([
    ["one call", ["cat notes.txt"], 3],
    ["two calls in turn", ["echo a", "echo b"], 6],
    ["a call whose result changes", ["echo a >> log; wc -l log"], 8],
  ])("with %s is nudged, then stopped", { tags: ["slow"] }, async (_what, commands, steps) => {
    const project = await newProject(NOTES);
    model.always(() => run(commands[model.requests.length % commands.length]));
    const ended = await project.ask("Go");
    expect(ended).toMatchObject({ status: "stopped", failure: "limit", usage: { steps: 2 * steps } });
    expect([ended.error, model.requests.findIndex(isNudge)]).toEqual([expect.stringContaining("repeating"), steps]);

    model.play(DONE);
    await project.call("POST", `/runs/${ended.id}/resume`);
    expect([(await project.settled(ended.id)).status, isNudge(model.requests[0])]).toEqual(["done", true]);
  });

  it("while it finds pictures ends that stage, and not the pipeline", async () => {
    const planned = plan({ pictures: [{ name: "fox", search: "Fox" }] });
    model.play(planned, ...Array(6).fill(run("ls")), refusal(402, "No credit"));
    expect(await submission(owner).run()).toMatchObject({
      stage: "build",
      warnings: [expect.stringContaining("repeating")],
    });
  });

  it("is left alone while it changes something between the same checks", async () => {
    const project = await newProject(NOTES);
    model.play(...[1, 2, 3, 4].flatMap((n) => [run(`echo ${n} > a`), run("false")]), DONE);
    expect([(await project.ask("Go")).status, model.requests.some(isNudge)]).toEqual(["done", false]);
  });
});

describe("a provider that names a wait", () => {
  async function waitsFor(seconds: number, refuse: (until: number) => Reply) {
    const project = await newProject(NOTES);
    let opensAt: number | undefined;
    model.always(() => {
      opensAt ??= Date.now() + seconds * 1000;
      return Date.now() < opensAt ? refuse(opensAt) : DONE;
    });
    const { status, usage } = await project.ask("Hi", { maxSteps: 1 });
    expect([status, usage.steps, model.requests.length]).toEqual(["done", 1, 2]);
  }

  it("is not asked again before its end, and the failed try is no step", () =>
    waitsFor(3.9, () => refusal(429, "Slow down", { "retry-after": "4" })));

  it.each<[string, number, (until: number) => Reply]>([
    ["50 seconds", 49.9, () => refusal(429, "Slow down", { "retry-after": "50" })],
    ["a date", 4, (until) => refusal(503, "Later", { "retry-after": new Date(until + 1000).toUTCString() })],
    ["words", 3.9, () => refusal(429, "Rate limit reached. Please try again in 4.0s")],
  ])("as %s is heeded", { tags: ["slow"] }, (_how, seconds, refuse) => waitsFor(seconds, refuse));
});

describe("a request is changed to what the server takes, for the rest of the run", () => {
  const limitOf = ({ body }: ModelRequest) => Number(body.max_tokens ?? body.max_output_tokens);

  it.each<[string, object, (request: ModelRequest) => Reply | false]>([
    [
      "what the balance affords",
      {},
      (request) =>
        limitOf(request) > 9000 && refusal(402, "You requested up to 32000 tokens, but can only afford 9000"),
    ],
    [
      "the model's output limit",
      CUSTOM,
      (request) => limitOf(request) > 8192 && refusal(400, "`max_tokens` must be less than or equal to `8192`"),
    ],
    [
      "the newer name of that limit",
      CUSTOM,
      ({ body }) =>
        "max_tokens" in body &&
        refusal(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
    ],
    [
      "no stream_options",
      CUSTOM,
      ({ body }) => "stream_options" in body && refusal(422, "Extra input: stream_options"),
    ],
  ])("%s", async (_what, fields, refuse) => {
    const project = await newProject(NOTES);
    model.always((request) => refuse(request) || (request.messages.length === 1 ? run("true") : DONE));
    const { status, usage, error } = await project.ask("Hi", fields);
    expect([status, usage.steps, model.requests.length], error).toEqual(["done", 2, 3]);
  });
});

it("drops reasoning that the provider disowns, for good, and keeps the chat and later reasoning", async () => {
  const project = await newProject(NOTES);
  const reasoned = (name: string): Reply => {
    const items = [
      { type: "reasoning", id: `rs_${name}`, summary: [], encrypted_content: `sealed-${name}` },
      { type: "function_call", id: `fc_${name}`, call_id: name, name: "bash", arguments: `{"command":"echo ${name}"}` },
    ];
    const events = items.map((item, output_index) => ({ type: "response.output_item.done", output_index, item }));
    return { events: [...events, { type: "response.completed", response: { status: "completed" } }] };
  };
  const stale =
    "Upstream request failed: [invalid_request_error] reasoning `encrypted_content` was not issued to this caller";
  const replies = [reasoned("old"), reasoned("new"), DONE, DONE];
  model.always(({ body }) => (/sealed-old|fc_old/.test(JSON.stringify(body)) ? refusal(400, stale) : replies.shift()));

  expect(await project.ask("First")).toMatchObject({ status: "done", usage: { steps: 3 } });
  expect(await project.ask("Second")).toMatchObject({ status: "done" });
  expect([model.requests.length, model.results()]).toEqual([5, ["old\n", "new\n"]]);
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("sealed-new");
});

it.each([
  [403, "This model is not available in your country.", /in the country that the builder runs in/],
  [403, "It requires explicit opt in: https://example.test/go", /Opt in at your account.*example\.test\/go/s],
  [400, "gemma3:4b does not support tools", /call tools/],
  [500, "model requires more system memory (9 GiB) than is available", /smaller model/],
])("gives advice that fits a %i of: %s", async (status, message, advice) => {
  model.play(refusal(status, message));
  const { failure, error } = await (await newProject(NOTES)).ask("Hi", CUSTOM);
  expect([failure, error]).toEqual(["bad_model", expect.stringMatching(advice)]);
});

it("does not take the key along when a custom server redirects to another origin", async ({ onTestFinished }) => {
  const heard: string[] = [];
  const other = await serveLoopback(
    ({ headers }) => Response.json(heard.push([...headers].join()), { status: 404 }),
    [],
  );
  onTestFinished(other.stop);
  model.play(refusal(307, "Moved", { location: other.origin }));
  await (await newProject(NOTES)).ask("Hi", CUSTOM);
  expect([model.requests[0].key, heard]).toEqual([MODEL_KEY, [expect.not.stringContaining(MODEL_KEY)]]);
});

describe("a custom server's context", () => {
  const listed = (fields: object) => ({
    data: [
      { id: "other", max_model_len: 99_000 },
      { id: "scripted", ...fields },
    ],
  });
  const ollama = (tokens: number) => ({ "/api/ps": { models: [{ name: "scripted:latest", context_length: tokens }] } });
  const NO_SUCH_ROUTE = { error: "Unexpected endpoint or method" };

  it.each<[string, Record<string, unknown>, number, number?]>([
    ["vLLM says", { "/v1/models": listed({ max_model_len: 40_000 }) }, 40_000],
    ["llama.cpp says", { "/props": { default_generation_settings: { n_ctx: 24_000 } } }, 24_000],
    ["Ollama has loaded", { "/v1/models": listed({}), ...ollama(32_768) }, 32_768],
    [
      "Ollama will load",
      { "/api/ps": { models: [] }, "/api/show": { parameters: "top_k 9\nnum_ctx   20000" } },
      20_000,
    ],
    [
      "LM Studio has loaded",
      {
        "/api/ps": NO_SUCH_ROUTE,
        "/api/v0/models": listed({ max_context_length: 99_000, loaded_context_length: 30_000 }),
      },
      30_000,
    ],
    ["the builder uses at most", { "/v1/models": listed({ context_length: 1_000_000 }) }, 256_000],
    ["the person says, if that is less", ollama(32_768), 20_000, 20_000],
    ["the server says, if that is less", ollama(32_768), 32_768, 64_000],
    ["is assumed of one that does not tell", { "/v1/models": listed({ meta: { n_ctx_train: 4096 } }) }, 128_000],
  ])("is what %s", { tags: ["slow"] }, async (_what, pages, size, contextTokens) => {
    model.play(DONE);
    model.describe(pages);
    const ended = await (await newProject(NOTES)).ask("Hi", { model: { ...model.choice, contextTokens } });
    expect([ended.status, ended.context.size]).toEqual(["done", size]);
  });

  const TOO_SMALL = { status: "failed", failure: "context", changes: [] };
  const advice = (tokens: string) =>
    expect.stringMatching(`needs 16,000 tokens.*OLLAMA_CONTEXT_LENGTH.*\\n.*${tokens}`);

  it("fails a run at once if it is too small, and keeps the chat for when it is raised", async () => {
    const project = await newProject(NOTES);
    model.play(DONE);
    model.describe(ollama(4096));
    const ended = await project.ask("Hi", CUSTOM);
    expect([ended, model.requests]).toMatchObject([{ ...TOO_SMALL, error: advice("4,096") }, []]);
    model.describe(ollama(32_768));
    await project.call("POST", `/runs/${ended.id}/resume`);
    expect((await project.settled(ended.id)).status).toBe("done");
    expect(model.requests[0].messages).toMatchObject([{ text: "Hi" }]);
  });

  const WRITE = run("echo blind > a.txt");
  const counting = (input: number, reply: object = WRITE) => ({ ...reply, usage: { input, output: 9 } });
  const loading = () => {
    model.describe(ollama(4096));
    return WRITE;
  };

  it.each([
    ["once the model is loaded", [loading], "4,096"],
    ["in a refusal", [refusal(400, "request (5000 tokens) exceeds the available context size (4096 tokens)")], "4,096"],
    ["by a count at Ollama's cut", [counting(2050)], "2,050"],
    ["by a count that is too low twice", [counting(1300), counting(1300)], "1,300"],
  ])("is found too small %s, and nothing of that reply runs", async (_how, replies, tokens) => {
    model.play(...replies);
    const ended = await (await newProject(NOTES)).ask("Build a shop. ".repeat(200), CUSTOM);
    expect(ended).toMatchObject({ ...TOO_SMALL, error: advice(tokens) });
  });

  it("is not blamed for a count that leaves out the cache", { tags: ["slow"] }, async () => {
    model.play(counting(1300), counting(1), counting(1200, DONE));
    const ended = await (await newProject(NOTES)).ask("Build a shop. ".repeat(200), CUSTOM);
    expect(ended).toMatchObject({ status: "done", changes: [{ path: "a.txt" }] });
  });

  it("has the chat summarised when the server drops a part of it", { tags: ["slow"] }, async () => {
    const project = await newProject(NOTES);
    const steps = [1, 2, 3, 4, 5, 6].map((n) => run(`seq ${n}00000 ${n}04000`));
    model.always((request) => {
      if (request.tools.length === 0) return { text: "A summary." };
      return tokensIn(request) > 32_768 ? counting(16_386) : (steps.shift() ?? DONE);
    });
    expect(await project.ask("Count", CUSTOM)).toMatchObject({
      status: "done",
      changes: [],
      context: { size: 16_386 },
    });
    expect(model.requests.at(-1).messages[0].text).toContain("A summary.");
  });
});
