import * as z from "zod";
import { ApiError } from "./errors.ts";
import { FieldSpec, fits, typeOfField } from "./field-types.ts";
import { CronSpec, JobSpec } from "./jobs.ts";
import { UPLOAD_RULES } from "./uploads.ts";

export const METADATA_FIELDS = ["id", "createdAt", "updatedAt"];
export const BUILT_IN_INDEX = "by_creation";

const RESERVED_PATH = /^\/(?:|index\.html|client\.js|auth\/.*|__lakebed(?:\/.*)?|__span(?:\/.*)?|storage(?:\/.*)?)$/;
const MAX_MANIFEST_CHARACTERS = 200_000;

const NAME_RULE = "A name starts with a letter, and holds only letters, digits and _";
export const Name = z.string().regex(/^[A-Za-z][A-Za-z0-9_]*$/, NAME_RULE);
const named = <Value extends z.ZodType>(value: Value) =>
  z.record(Name, value, { error: (issue) => (issue.code === "invalid_key" ? NAME_RULE : undefined) });

const TableSpec = z.object({
  kind: z.literal("table", "Use table({ ... })"),
  fields: named(FieldSpec),
  indexes: z.array(z.object({ name: Name, fields: z.array(z.string()).min(1, "An index needs a field") })).default([]),
});
export type TableSpec = z.infer<typeof TableSpec>;

/** In the form of Lakebed's artifact. */
export type SchemaSpec = Record<string, TableSpec>;

export const isSameSchema = (a: SchemaSpec, b: SchemaSpec | undefined): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

const Handlers = z.record(z.string(), z.object({ parameters: z.number() }, "A handler is a function"));

const Endpoint = z.object(
  {
    method: z.string().regex(/^[A-Z0-9!#$%&'*+.^_`|~-]+$/, "Not an HTTP method"),
    path: z
      .string()
      .regex(/^\/(?!\/)[^\\?#]*$/, "A path starts with one / and has no \\, ? or #")
      .refine((path) => !RESERVED_PATH.test(path), "This path is reserved"),
    readOnly: z.boolean(),
    action: z.literal(true).optional(),
  },
  "Use endpoint({ method, path }, handler)",
);

const Manifest = z.object({
  name: z.string().max(200).default("Lakebed Capsule"),
  favicon: z.string().optional(),
  requireSignIn: z.boolean(),
  schema: named(TableSpec),
  queries: Handlers,
  mutations: Handlers,
  actions: Handlers,
  endpoints: z.record(z.string(), Endpoint),
  jobs: named(JobSpec).optional(),
  crons: named(CronSpec).optional(),
  channels: z.record(z.string().max(100), Handlers.valueType).optional(),
  // A rule under a mistyped name would leave the files open.
  uploads: Handlers.refine(
    (rules) => Object.keys(rules).every((name) => UPLOAD_RULES.some((rule) => rule === name)),
    `The rules are ${UPLOAD_RULES.join(", ")}`,
  ).optional(),
});

/** What a capsule's server declares. */
export type Manifest = z.infer<typeof Manifest>;

interface Flaw {
  path: PropertyKey[];
  message: string;
}

function* flawsOf({ schema, endpoints }: Manifest): Generator<Flaw> {
  for (const [table, { fields, indexes }] of Object.entries(schema)) {
    for (const [name, field] of Object.entries(fields)) {
      const path = ["schema", table, name];
      if (METADATA_FIELDS.includes(name)) yield { path, message: "Every row has this field, so it cannot be declared" };
      const { flaw, valueType } = typeOfField(field);
      const message = flaw?.(field, Object.keys(schema));
      if (message) yield { path, message };
      if (field.defaultValue !== undefined && !fits(field, field.defaultValue))
        yield { path, message: `The default must be a ${valueType}` };
    }
    const names = [BUILT_IN_INDEX];
    for (const index of indexes) {
      const path = ["schema", table, index.name];
      if (names.includes(index.name)) yield { path, message: "The table already has an index of this name" };
      names.push(index.name);
      const unknown = index.fields.find((name) => !Object.hasOwn(fields, name) && !METADATA_FIELDS.includes(name));
      if (unknown !== undefined) yield { path, message: `The index lists "${unknown}", which is not a field` };
    }
  }
  const routes = new Set<string>();
  for (const [name, { method, path }] of Object.entries(endpoints)) {
    const route = `${method} ${path}`;
    if (routes.has(route)) yield { path: ["endpoints", name], message: `Two endpoints answer ${route}` };
    routes.add(route);
  }
}

export class ManifestError extends ApiError {
  /** `names` leads from the capsule's definition to the part that is wrong. */
  readonly flaws: { names: string[]; message: string }[];

  constructor(flaws: Flaw[]) {
    const described = flaws.slice(0, 20).map(({ path, message }) => {
      const names = path.map(String).filter((name) => name !== "fields" && name !== "kind");
      return { names, message: `${names.join(".")}: ${message}` };
    });
    super("refused", described.map(({ message }) => message).join("\n"));
    this.flaws = described;
  }
}

export function parseManifest(description: unknown): Manifest {
  if (JSON.stringify(description).length > MAX_MANIFEST_CHARACTERS) {
    throw new ManifestError([{ path: ["schema"], message: `It holds at most ${MAX_MANIFEST_CHARACTERS} characters` }]);
  }
  const parsed = Manifest.safeParse(description);
  const flaws = parsed.success ? [...flawsOf(parsed.data)] : parsed.error.issues;
  if (!parsed.success || flaws.length > 0) throw new ManifestError(flaws);
  return parsed.data;
}
