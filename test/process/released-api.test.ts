import { globSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { OPENAPI } from "../../src/generated/openapi.ts";
import { breaksBetween } from "../support/openapi-breaks.ts";

const read = (file: string) => JSON.parse(readFileSync(file, "utf8"));

it.each(globSync("test/released/*/openapi.json"))("keeps all that %s promised", (file) => {
  expect(breaksBetween(read(file), OPENAPI)).toEqual([]);
});

/** Changes today's document, and compares it with the first release's. */
function breaksAfter(change) {
  const document = structuredClone(OPENAPI);
  const { post, get } = document.paths["/v1/apps"];
  const body = post.requestBody.content["application/json"].schema;
  const { schemas } = document.components;
  change({ paths: document.paths, post, get, body, fields: body.properties, schemas, run: schemas.AppRun });
  return breaksBetween(read("test/released/0.1.0/openapi.json"), document);
}

const set = Object.assign;

it.each(
  Object.entries({
    "GET /ready: it is gone": ({ paths }) => delete paths["/ready"],
    "POST /v1/apps: it is gone": ({ paths }) => delete paths["/v1/apps"].post,
    "it now needs a sign-in": ({ paths }) => delete paths["/health"].get.security,
    "query before is gone": ({ get }) => get.parameters.pop(),
    "header X-Model-Key is gone": ({ post }) => post.parameters.pop(),
    "query before is now required": ({ get }) => set(get.parameters[0], { required: true }),
    "query team is now required": ({ get }) => get.parameters.push({ name: "team", in: "query", required: true }),
    "query before has a new maximum": ({ get }) => set(get.parameters[0].schema, { maximum: 9 }),
    "body is now required": ({ paths }) => set(paths["/v1/projects"].post.requestBody, { required: true }),
    "body is not application/json": ({ post }) => delete post.requestBody,
    "body.name is gone": ({ fields }) => delete fields.name,
    "body.name is now required": ({ body }) => body.required.push("name"),
    "body refuses other fields": ({ body }) => set(body, { additionalProperties: false }),
    "body.name has a new maxLength": ({ fields }) => fields.name.maxLength--,
    "body.name has a new minLength": ({ fields }) => fields.name.minLength++,
    "body.name has a new pattern": ({ fields }) => set(fields.name, { pattern: "^\\w+$" }),
    "body.name no longer takes any value": ({ fields }) => set(fields.name, { enum: ["a"] }),
    "body.maxCost no longer takes number": ({ fields }) => set(fields.maxCost, { type: "integer" }),
    "body.target no longer takes builtin": ({ fields }) => fields.target.enum.shift(),
    "body.model.provider no longer takes custom": ({ schemas }) =>
      set(schemas.ModelChoice.oneOf[1].properties.provider, { const: "own" }),
    "body.hosts[] has a new maxLength": ({ paths }) =>
      set(
        paths["/v1/projects/{id}/allowed-hosts"].put.requestBody.content["application/json"].schema.properties.hosts
          .items,
        { maxLength: 9 },
      ),
    "query name has another default": ({ paths }) =>
      set(paths["/v1/imports"].post.parameters[0].schema, { default: "App" }),
    "status 202 is gone": ({ post }) =>
      set(post, { responses: { 200: post.responses[202], default: post.responses.default } }),
    "reply 202 is not application/json": ({ post }) => delete post.responses[202].content,
    "reply 200.url is gone": ({ run }) => delete run.properties.url,
    "reply 200.runs[].cost may now be absent": ({ run }) => run.required.splice(run.required.indexOf("cost"), 1),
    "reply 200.cost may now be null": ({ run }) => set(run.properties.cost, { type: ["number", "null"] }),
    "reply 200.status is never queued": ({ run }) => run.properties.status.enum.shift(),
    "reply default.error.code is never bad_request": ({ schemas }) =>
      schemas.Error.properties.error.properties.code.enum.shift(),
  }),
)("notices that %s", (flaw, change) => {
  expect(breaksAfter(change)).toContainEqual(expect.stringContaining(flaw));
});

it("notices another operationId", () => {
  const renamed = JSON.parse(JSON.stringify(OPENAPI).replace('"getHealth"', '"ping"'));
  expect(breaksBetween(OPENAPI, renamed)).toEqual(["GET /health: it has another operationId"]);
});

it("lets the API grow", () => {
  const grow = ({ paths, get, body, fields, run }) => {
    paths["/v1/more"] = { get };
    get.parameters.push({ name: "team", in: "query", schema: { type: "string" } });
    body.required.pop();
    fields.more = { type: "string" };
    fields.name.maxLength++;
    fields.target.enum.push("elsewhere");
    run.properties.more = { type: "string" };
    run.required.push("more", "url");
    run.properties.stage.enum.push("celebrate");
  };
  expect(breaksAfter(grow)).toEqual([]);
});
