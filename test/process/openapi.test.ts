import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { validate } from "@readme/openapi-parser";
import { expect, it, onTestFinished } from "vitest";
import { typesOf } from "../../scripts/build/api.ts";
import { router } from "../../src/routes/router.ts";
import { createClient } from "../support/client.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { checkAgainstDocument } from "../support/reply-check.ts";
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

it("gives each operation a name of its own, and says what each reply holds", () => {
  expect(new Set(operations.map(({ operationId }) => operationId ?? "")).size).toBe(operations.length);
  for (const { operationId, responses } of operations) {
    expect(operationId).toMatch(/^[a-z]\w+$/);
    for (const [status, { content = {} }] of Object.entries(responses)) {
      const schemas = Object.values(content).filter(({ schema }) => Object.keys(schema).length > 0);
      expect(schemas, `${operationId} ${status}`).toHaveLength(["101", "204"].includes(status) ? 0 : 1);
    }
  }
});

it("serves a client that openapi-typescript makes from it, and that passes a strict type check", async () => {
  // Inside the repository, where its packages are found.
  const folder = resolve(mkdtempSync("dist/client-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(`${folder}/api.ts`, await typesOf(document));
  copyFileSync("test/process/generated-client/program.ts", `${folder}/program.ts`);
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify({ extends: resolve("tsconfig.base.json") }));
  const checked = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", folder], { encoding: "utf8" });
  expect(checked).toMatchObject({ stdout: "", status: 0 });

  const { id, seen } = await (await import(`${folder}/program.ts`)).run(origin, OWNER_KEY);
  expect(seen).toEqual({
    written: { path: "notes/a b.md", size: 5 },
    text: "Hello",
    stdout: "a b.md\n",
    ok: true,
    isLive: true,
    releases: [true],
    tables: ["todos"],
    code: "bad_request",
  });

  // The tests' own client checks every reply but a download.
  for (const format of [1, 2]) {
    const url = `${origin}/v1/projects/${id}/live/data?format=${format}`;
    await checkAgainstDocument("GET", url, 200, () => owner.json("GET", url));
  }
});

it.each([
  [200, { accountId: "a" }, 'required property "name"'],
  [200, { accountId: "a", name: 1 }, 'Expected "string"'],
  [200, { accountId: "a", name: "A", email: "" }, '"email"'],
  [201, { accountId: "a", name: "A" }, "no status 201"],
  [400, { error: { code: "odd", message: "" } }, "#/error/code"],
])("has the tests' client refuse the reply %i %j", async (status, reply, cause) => {
  const { headers } = await owner.request("/v1/me");
  const client = createClient(origin, async () => new Response(JSON.stringify(reply), { status, headers }));
  await expect(client.request("/v1/me")).rejects.toThrow(cause);
});
