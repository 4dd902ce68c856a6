import { describe, expect, it } from "vitest";
import { NOTES, startBuilder, until } from "../support/agent.ts";
import { bash, FOREVER, MODEL_KEY, writeFile } from "../support/scripted-model.ts";

const { model, newProject, hasKept } = await startBuilder({ MODEL_IDLE_SECONDS: "3", MAX_RUN_STEPS: "4" });

const DONE = { text: "Done." };
const refusal = (status: number, type: string, message: string) => ({
  status,
  body: { type: "error", error: { type, message } },
});

describe("spending", () => {
  it("is recorded for each run and for the project, at the catalog's prices", async () => {
    const project = await newProject(NOTES);
    const usage = { input: 100_000, output: 10_000 };
    model.play({ calls: [bash("true")], usage }, { ...DONE, usage }, { ...DONE, usage });
    const spent = (steps: number) => ({
      steps,
      inputTokens: steps * 100_000,
      outputTokens: steps * 10_000,
      cost: expect.closeTo(steps * (0.125 + 0.0425), 6),
    });
    expect((await project.ask("One")).usage).toEqual(spent(2));
    expect((await project.ask("Two")).usage).toEqual(spent(1));
    expect(await project.call("GET", "/usage")).toEqual(spent(3));
  });

  it("stops a model that loops at the step limit, and goes on when asked, under a new limit", async () => {
    const project = await newProject(NOTES);
    model.always(() => ({ calls: [bash("echo again >> log.txt")] }));
    const run = await project.ask("Loop");
    expect(run).toMatchObject({ status: "stopped", failure: "limit", changes: [{ path: "log.txt", added: 4 }] });
    expect(run.error).toMatch(/limit of 4 steps.*taken 4 steps and cost \$0\.\d+.*Resume it to go on/);

    await project.call("POST", `/runs/${run.id}/resume`, { maxSteps: 2 });
    expect(await project.settled(run.id)).toMatchObject({ failure: "limit", usage: { steps: 6 } });
    model.play(DONE);
    await project.call("POST", `/runs/${run.id}/resume`);
    const ended = await project.settled(run.id);
    expect([ended.status, ended.failure, ended.changes[0].added]).toEqual(["done", undefined, 6]);
  });

  it("stops at the spend cap that a message sets", async () => {
    const project = await newProject(NOTES);
    model.always(() => ({ calls: [bash("true")], usage: { input: 1000, output: 50_000 } }));
    const run = await project.ask("Loop", { maxCost: 0.3, maxSteps: 50 });
    expect([run.status, run.error, model.requests.length]).toEqual([
      "stopped",
      expect.stringMatching(/spend cap of \$0\.30.*2 steps and cost \$0\.43/),
      2,
    ]);
  });
});

describe("a provider", () => {
  it.each([
    [529, "overloaded_error", "Overloaded"],
    [429, "rate_limit_error", "Rate limit reached"],
  ])("that answers %i is asked again, and the chat shows the wait", async (status, type, message) => {
    const project = await newProject(NOTES);
    const tab = await project.watch();
    model.play(refusal(status, type, message), DONE);
    expect(await project.ask("Hi")).toMatchObject({ status: "done" });
    expect(tab.events.flatMap((event) => (event.type === "items" ? event.items : []))).toContainEqual(
      expect.objectContaining({ text: "Waiting a moment to try again", detail: expect.stringContaining(message) }),
    );
    tab.close();
  });

  it.each([
    "Rate limit reached. Please try again in 2s. Need more? Upgrade in your billing settings",
    "You exceeded your current quota, check your billing details. Quota exceeded, limit: 10. Please retry in 3.2s",
  ])("that names a short wait is asked again, whatever else it says (%#)", async (message) => {
    const project = await newProject(NOTES);
    model.play(refusal(429, "requests", message), DONE);
    expect(await project.ask("Hi")).toMatchObject({ status: "done" });
  });

  it("that stays overloaded can be stopped during the wait, and is given up on after five requests", {
    tags: ["slow"],
  }, async () => {
    const project = await newProject(NOTES);
    model.always(() => refusal(503, "overloaded_error", "Overloaded"));
    const runId = await project.send("Hi");
    await until(async () =>
      expect((await project.page()).items.at(-1)).toMatchObject({ text: "Waiting a moment to try again" }),
    );
    expect(await project.call("POST", `/runs/${runId}/stop`)).toMatchObject({ status: "stopped" });

    model.requests.length = 0;
    const run = await project.ask("Again", { maxSteps: 50 });
    expect([run.failure, run.error, model.requests.length]).toEqual([
      "unavailable",
      expect.stringContaining("overloaded"),
      5,
    ]);
  });

  it.each([
    ["bad_key", "did not accept the model key", refusal(401, "AuthError", "Invalid API key.")],
    ["bad_model", "does not offer the model", refusal(401, "ModelError", "Model muse-spark-1.3 not supported")],
    ["bad_model", "does not offer the model", refusal(404, "model_not_found", "The model does not exist")],
    ["quota", "is used up", refusal(429, "GoUsageLimitError", "Rate limit: weekly usage limit reached")],
    ["quota", "is used up", refusal(429, "insufficient_quota", "You exceeded your current quota")],
    ["quota", "is used up", refusal(401, "CreditsError", "Insufficient balance")],
  ])("that reports %s is not asked again (%#)", async (failure, advice, reply) => {
    const project = await newProject(NOTES);
    model.play(reply, DONE);
    const run = await project.ask("Hi");
    expect([run.status, run.failure, run.error, model.requests.length]).toEqual([
      "failed",
      failure,
      expect.stringContaining(advice),
      1,
    ]);
    await project.call("POST", `/runs/${run.id}/resume`);
    expect(await project.settled(run.id)).toMatchObject({ status: "done" });
  });

  it("that goes silent times out, and is asked again", { tags: ["slow"] }, async () => {
    const project = await newProject(NOTES);
    model.play({ text: "Half a", pause: FOREVER }, () => FOREVER, DONE);
    expect(await project.ask("Hi")).toMatchObject({ status: "done" });
    const notices = (await project.page()).items.filter(({ kind }) => kind === "notice");
    expect(notices).toMatchObject(Array(2).fill({ detail: expect.stringContaining("went silent") }));
  });

  it("that stays silent is reported during the wait, and given up on after two requests", async () => {
    const project = await newProject(NOTES);
    const tab = await project.watch();
    model.always(() => FOREVER);
    const runId = await project.send("Hi");
    await until(() => expect(tab.items().at(-1).text).toContain("Still waiting for OpenCode"));
    const run = await project.settled(runId);
    expect([run.failure, run.usage.steps, model.requests.length]).toEqual(["unavailable", 0, 2]);
    expect(run.error).toMatch(/stopped answering.*MODEL_IDLE_SECONDS/);
    await until(() => expect(JSON.stringify(tab.items())).not.toContain("Still waiting"));
    tab.close();
  });

  it("that quotes secrets in an error gets none of them stored or logged", async () => {
    const project = await newProject(NOTES);
    const secrets = [MODEL_KEY, "sk-proj-abcdefghijklmnop1234", "ghp_abcdefghijklmnopqrstuvwx", "hunter2hunter2"];
    const quote = `${secrets.slice(0, 3).join(" ")} postgres://me:${secrets[3]}@db.test`;
    model.play(refusal(500, "api_error", quote), refusal(400, "invalid_request_error", quote));
    expect((await project.ask("Hi")).error).toContain(
      "[redacted] [redacted] [redacted] postgres://me:[redacted]@db.test",
    );
    expect(secrets.filter(hasKept)).toEqual([]);
  });

  it("that breaks off in the middle of a call has nothing written", async () => {
    const project = await newProject(NOTES);
    model.play({ text: "Writing", calls: [writeFile("a.txt", "half")], hangUp: true }, DONE);
    expect(await project.ask("Hi")).toMatchObject({ status: "done", changes: [] });
    expect(model.requests).toHaveLength(2);
  });
});
