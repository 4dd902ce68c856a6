import * as z from "zod";
import { holdsSlashes, partsOf } from "../http/route-name.ts";
import { ROUTES } from "./api.ts";
import { ErrorReply } from "./failures.ts";
import type { Raw, Route } from "./route.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const TEXT = { type: "string" };
const BINARY = { type: "string", format: "binary" };

/** Turns zod's schemas into JSON Schema, and collects those that `.meta({ id })` has named. */
class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  convert(schema: z.ZodType, io: "input" | "output"): JsonSchema {
    // In a list, since only a schema that is inside another becomes a reference.
    const converted = z.toJSONSchema(z.array(schema), {
      io,
      override({ jsonSchema }) {
        // A later release may add a field to a reply.
        if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      },
    });
    const { items, $defs = {} } = JSON.parse(
      JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
    );
    for (const [id, named] of Object.entries<JsonSchema>($defs)) {
      this.schemas[id] ??= named;
      if (JSON.stringify(this.schemas[id]) !== JSON.stringify(named)) throw new Error(`Two schemas are named ${id}`);
    }
    return items;
  }

  content(body: z.ZodType | Raw, io: "input" | "output") {
    const { mediaType, schema } = body instanceof z.ZodType ? { mediaType: "application/json", schema: body } : body;
    if (schema) return { [mediaType]: { schema: this.convert(schema, io) } };
    return { [mediaType]: io === "output" ? { schema: BINARY } : {} };
  }
}

function describe(components: Components, { name, id, summary, status, body, query, headers, reply, isPublic }: Route) {
  const { properties = {}, required = [] } = query ? components.convert(query, "input") : {};
  return {
    operationId: id,
    summary,
    security: isPublic && [],
    parameters: [
      ...partsOf(name).parameters.map((name) => ({
        name,
        in: "path",
        required: true,
        description: holdsSlashes(name) ? "Its slashes may be sent as they are, or as %2F" : undefined,
        schema: TEXT,
      })),
      ...Object.entries(properties).map(([name, schema]) => ({
        name,
        in: "query",
        required: required.includes(name),
        schema,
      })),
      ...Object.keys(headers ?? {}).map((name) => ({ name, in: "header", schema: TEXT })),
    ],
    requestBody: body && {
      // No body counts as an empty object.
      required: !(body instanceof z.ZodType && body.safeParse({}).success),
      content: components.content(body, "input"),
    },
    responses: {
      [status]: { description: summary, content: reply && components.content(reply, "output") },
      default: { description: "A refusal or a failure", content: components.content(ErrorReply, "output") },
    },
  };
}

/** The build calls this, so the Worker neither holds this code nor runs it. */
export function openApiDocument(version: string): object {
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  for (const route of ROUTES) {
    const { method, path } = partsOf(route.name);
    if (paths[path]?.[method.toLowerCase()]) throw new Error(`${route.name} is defined twice`);
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(components, route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Capsule Builder", version },
    security: [{ key: [] }],
    paths,
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer", description: "The owner key, or an API key" } },
      schemas: components.schemas,
    },
  };
}
