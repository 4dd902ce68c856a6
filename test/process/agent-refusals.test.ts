import { afterAll, expect, it } from "vitest";
import { NOTES, startBuilder } from "../support/agent.ts";
import { serveLoopback } from "../support/loopback.ts";

// Each body has the layout and the key words of a real provider's, and is read by the client library for that provider.
const anthropic = (type: string, message: string, details?: object) => ({
  type: "error",
  error: { type, message, details },
});
const openai = (code: string, message: string) => ({ error: { message, code } });
const gemini = (code: number, status: string, message: string) => ({ error: { code, message, status } });
const openrouter = (code: number, message: string) => ({ error: { code, message } });

const zen = (type: string, message: string) => ({ type: "error", error: { type, message } });

const MODELS = { opencode: /^muse/, anthropic: /sonnet/, openai: /^gpt-5/, google: /^gemini/, openrouter: /^z-ai/ };
const SPEND_CAP = { error_code: "enforced_spend_limit_reached" };

let refuse: (request: Request) => Response | Promise<Response>;
const server = await serveLoopback((request) => refuse(request), []);
afterAll(server.stop);
const { newProject, owner } = await startBuilder({
  OPENCODE_ORIGIN: server.origin,
  ANTHROPIC_ORIGIN: server.origin,
  OPENAI_ORIGIN: server.origin,
  GEMINI_ORIGIN: server.origin,
  OPENROUTER_ORIGIN: server.origin,
});
const { providers } = await owner.json("GET", "/v1/models");
const modelsOf = (provider: string): string[] => providers.find(({ id }) => id === provider).models.map(({ id }) => id);

it.each([
  ["anthropic", 400, "quota", anthropic("invalid_request_error", "You have reached your specified API usage limits")],
  ["anthropic", 429, "quota", anthropic("rate_limit_error", "You have reached your API usage limits", SPEND_CAP)],
  ["anthropic", 401, "bad_key", anthropic("authentication_error", "invalid x-api-key")],
  ["anthropic", 403, "bad_model", { error: { type: "forbidden", message: "Request not allowed" } }],
  ["openai", 429, "quota", openai("project_spend_limit_exceeded", "Refused")],
  ["openai", 429, "quota", openai("organization_usage_limit_exceeded", "Refused")],
  ["openai", 429, "quota", openai("credit_balance_exhausted", "Refused")],
  ["openai", 403, "bad_model", openai("unsupported_country_region_territory", "Refused")],
  ["google", 429, "quota", gemini(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted")],
  ["google", 429, "quota", gemini(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its monthly spending cap")],
  ["google", 400, "bad_key", gemini(400, "INVALID_ARGUMENT", "API key not valid")],
  ["google", 400, "bad_model", gemini(400, "FAILED_PRECONDITION", "User location is not supported for the API use")],
  ["openrouter", 402, "quota", openrouter(402, "This request requires more credits, or fewer max_tokens")],
  ["openrouter", 403, "quota", openrouter(403, "Key limit exceeded (total limit)")],
  ["openrouter", 403, "quota", openrouter(403, "Budget limit exceeded")],
  ["openrouter", 403, "bad_model", openrouter(403, "This model is not available in your region")],
  ["openrouter", 403, "rejected", openrouter(403, "z-ai/glm requires moderation on Z. Your input was flagged")],
  ["openrouter", 402, "quota", openrouter(402, "You requested up to 32000 tokens, but can only afford 90")],
  ["openrouter", 400, "rejected", openrouter(400, "Provider returned error")],
  ["opencode", 403, "bad_model", zen("RegionError", "This model is not available in your country.")],
  ["opencode", 403, "bad_model", zen("RegionError", "It is only hosted in China and requires explicit opt in")],
  ["opencode", 400, "rejected", zen("invalid_request_error", "Upstream request failed: [invalid_request_error] No")],
  ["opencode", 402, "quota", { error: { message: "Upstream request failed: Insufficient account funds" } }],
  ["opencode", 429, "quota", { error: { message: "Upstream request failed: Policy budget exceeded" } }],
])("takes %s's %i for %s, and does not ask again (%#)", async (provider, status, failure, body) => {
  let requests = 0;
  refuse = () => {
    requests++;
    return Response.json(body, { status });
  };
  const project = await newProject(NOTES);
  const id = modelsOf(provider).find((id) => MODELS[provider].test(id));
  const run = await project.ask("Hi", { model: { provider, id } });
  expect([run.failure, requests], run.error).toEqual([failure, 1]);
});

it.each(Object.keys(MODELS))("reads Retry-After from %s, and asks it for a bounded reply", async (provider) => {
  const limits: number[] = [];
  refuse = async (request) => {
    limits.push(Number(/"max_?\w*tokens":(\d+)/i.exec(await request.text())[1]));
    return Response.json(openai("429", "Too many requests"), { status: 429, headers: { "retry-after": "3600" } });
  };
  const project = await newProject(NOTES);
  const id = modelsOf(provider).find((id) => MODELS[provider].test(id));
  const run = await project.ask("Hi", { model: { provider, id } });
  expect([run.failure, run.error]).toEqual(["unavailable", expect.stringContaining("wait, of 60 minutes")]);
  expect(limits).toEqual([32_000]);
});

it("offers no model that answers only through another API", () => {
  expect(modelsOf("openrouter")).toContain("openai/gpt-5");
  expect(modelsOf("openrouter").filter((id) => id.endsWith(":batch"))).toEqual([]);
  expect(modelsOf("google").filter((id) => id.startsWith("deep-research"))).toEqual([]);
});
