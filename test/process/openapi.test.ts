import { validate } from "@readme/openapi-parser";
import { expect, it } from "vitest";
import { router } from "../../src/routes/router.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const { origin, owner } = await startTeamBuilder();
const document = await (await fetch(`${origin}/openapi.json`)).json();
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
);

it("is valid OpenAPI, and lists exactly the routes of the API", async () => {
  expect(await validate(structuredClone(document))).toMatchObject({ valid: true });
  const routes = router.routes
    .filter(({ method, path }) => method !== "ALL" && /^\/(?:v1|health|ready)/.test(path))
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)(?:\{.*\})?/g, "{$1}")}`);
  expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual([...new Set(routes)].sort());
});

it("names the very fields that each route checks, and no route takes JSON unlisted", async () => {
  for (const { method, path, requestBody } of operations.filter(({ method }) => /^P/.test(method))) {
    const { id } = path.includes("{id}") ? await owner.createProject() : {};
    const url = path
      .replace("{id}", id)
      .replace("{app}", "live")
      .replace("{name}", "A")
      .replace(/\{\w+\}/g, "1");
    const schema = requestBody?.content["application/json"]?.schema;
    if (!schema) {
      expect((await outcome(owner.request(url, { method, body: "{" }))).message ?? "", path).not.toContain(
        "request body is not valid JSON",
      );
      continue;
    }
    // No field of any body takes a list of lists.
    for (const field of Object.keys(schema.properties)) {
      const { status, message } = await outcome(owner.requestJson(method, url, { [field]: [[]] }));
      expect([status, message], `${method} ${path}`).toEqual([400, expect.stringMatching(`(?:^|; )${field}\\b`)]);
    }
  }
});
