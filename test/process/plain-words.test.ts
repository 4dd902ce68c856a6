import { afterAll, expect, it } from "vitest";
import { NOTES, startBuilder } from "../support/agent.ts";
import { serveLoopback } from "../support/loopback.ts";
import { runProgram } from "../support/program.ts";

let refuse: () => Response;
const server = await serveLoopback(() => refuse(), []);
afterAll(server.stop);
const { newProject, owner } = await startBuilder({
  ANTHROPIC_ORIGIN: server.origin,
  OPENAI_ORIGIN: server.origin,
  GEMINI_ORIGIN: server.origin,
  OPENROUTER_ORIGIN: server.origin,
});
const { providers } = await owner.json("GET", "/v1/models");
const project = await newProject(NOTES);
const custom = { provider: "custom", id: "m", baseUrl: server.origin };

it.each([
  ["PATCH", "", { name: " " }, "name: This cannot be empty"],
  ["PATCH", "", { name: "x".repeat(101) }, "name: Use at most 100 characters"],
  ["PATCH", "", { name: 7 }, "name: This must be text"],
  ["PATCH", "", {}, "name: This is missing"],
  ["PATCH", "", [], "This must be an object"],
  ["POST", "/commands/deploy", { target: "moon" }, 'target: Use one of "builtin", "lakebed"'],
  ["POST", "/messages", { text: "Hi", model: custom, maxCost: 0 }, "maxCost: Use a number that is above 0"],
  ["POST", "/messages", { text: "Hi", model: custom, maxSteps: 1.5 }, "maxSteps: This must be a whole number"],
  ["POST", "/messages", { text: "Hi", model: { provider: "x" } }, 'model.provider: Use one of "opencode", '],
  [
    "POST",
    "/messages",
    { text: "Hi", model: { ...custom, baseUrl: "x" } },
    "model.baseUrl: This must be a whole address",
  ],
  ["POST", "/messages", { text: " ", model: custom }, "text: A message cannot be empty"],
])("says in plain words what is wrong with %s %s (%#)", async (method, path, body, words) => {
  const response = await owner.requestJson(method, `/v1/projects/${project.id}${path}`, body);
  expect([response.status, await response.json()]).toEqual([
    400,
    { error: { code: "bad_request", message: expect.stringContaining(words) } },
  ]);
});

it("does so for a setting", async () => {
  const { output } = await runProgram([process.execPath, "bin/capsule-builder.mjs", "doctor"], {
    MAX_PROJECTS: "many",
  });
  expect(output).toMatch(/This must be a number.*MAX_PROJECTS/s);
});

const SAID = 'The key "k…" is not valid';

it.each([
  ["anthropic", /sonnet/, { type: "error", error: { type: "authentication_error", message: SAID } }],
  ["openai", /^gpt-5/, { error: { message: SAID, code: "invalid_api_key" } }],
  ["google", /^gemini/, { error: { code: 401, message: SAID, status: "UNAUTHENTICATED" } }],
  ["openrouter", /^z-ai/, { error: { code: 401, message: SAID, metadata: { raw: '{"a":1}' } } }],
  ["openai", /^gpt-5/, { detail: SAID }],
  ["anthropic", /sonnet/, `<!DOCTYPE html><html><head><title>${SAID}</title></head></html>`],
])("gives %s's own sentence, and not the body that it came in (%#)", async (provider, pattern, body) => {
  refuse = () =>
    typeof body === "string" ? new Response(body, { status: 401 }) : Response.json(body, { status: 401 });
  const { id } = providers.find(({ id }) => id === provider).models.find(({ id }) => pattern.test(id));
  const { error } = await project.ask("Hi", { model: { provider, id } });
  expect(error).toContain("did not accept the model key");
  expect(error).not.toMatch(/[{}<\\]/);
  if (!body.detail) expect(error).toContain(SAID);
});
