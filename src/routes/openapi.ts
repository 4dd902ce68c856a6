import * as z from "zod";
import { version } from "../../package.json";
import { ERROR_STATUS } from "../protocol/errors.ts";
import { OPERATIONS, type Operation } from "./operations.ts";

const ErrorReply = z.object({ error: z.object({ code: z.enum(Object.keys(ERROR_STATUS)), message: z.string() }) });

function schemaOf(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

const json = (schema: object) => ({ "application/json": { schema } });

function describe(path: string, { summary, status, body, query, headers = [], reply, isPublic }: Operation) {
  const text = { type: "string" };
  const { properties = {}, required = [] } = query ? schemaOf(query, "input") : {};
  return {
    summary,
    security: isPublic ? [] : undefined,
    parameters: [
      ...(path.match(/(?<=:)\w+/g) ?? []).map((name) => ({ name, in: "path", required: true, schema: text })),
      ...Object.entries(properties).map(([name, schema]) => ({
        name,
        in: "query",
        required: required.includes(name),
        schema,
      })),
      ...headers.map((name) => ({ name, in: "header", schema: text })),
    ],
    requestBody: body && {
      // No body counts as an empty object.
      required: typeof body === "string" || !body.safeParse({}).success,
      content: typeof body === "string" ? { [body]: {} } : json(schemaOf(body, "input")),
    },
    responses: {
      [status]: { description: summary, content: reply && json(schemaOf(reply, "output")) },
      default: { description: "A refusal or a failure", content: json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

export function openApiDocument(origin: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [route, operation] of Object.entries(OPERATIONS)) {
    const [method = "", path = ""] = route.split(" ");
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: describe(path, operation) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Capsule Builder", version },
    servers: [{ url: origin }],
    security: [{ key: [] }],
    paths,
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer", description: "The owner key, or an API key" } },
      schemas: { Error: schemaOf(ErrorReply, "output") },
    },
  };
}
