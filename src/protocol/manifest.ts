import * as z from "zod";
import { PAYMENT_HOOKS } from "./checkouts.ts";
import { ApiError } from "./errors.ts";
import { named } from "./field-types.ts";
import { CronSpec, JobSpec } from "./jobs.ts";
import { MigrationSpec } from "./migrations.ts";
import { MAX_ROLES, ROLE_NAME, ROLE_NAME_RULE } from "./roles.ts";
import { type Flaw, newInSchema, type SchemaSpec, schemaFlaws, TableSpec } from "./schema.ts";
import type { Dialect } from "./sdk.ts";
import { UPLOAD_RULES } from "./uploads.ts";

export const UNNAMED_CAPSULE = "Lakebed Capsule";

export { Name } from "./field-types.ts";
export { BUILT_IN_INDEX, type SchemaSpec, type TableSpec } from "./schema.ts";

const RESERVED_PATH = /^\/(?:|index\.html|client\.js|auth\/.*|__lakebed(?:\/.*)?|__span(?:\/.*)?|storage(?:\/.*)?)$/;
const MAX_MANIFEST_CHARACTERS = 200_000;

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
  name: z.string().max(200).default(UNNAMED_CAPSULE),
  favicon: z.string().optional(),
  requireSignIn: z.boolean(),
  auth: z
    .object({
      email: z.boolean().default(false),
      roles: z.array(z.string().regex(ROLE_NAME, ROLE_NAME_RULE)).max(MAX_ROLES.ofApp).default([]),
      onAccountDelete: z.literal(true, "It must be a function").optional(),
    })
    .optional(),
  schema: named(TableSpec),
  queries: Handlers,
  mutations: Handlers,
  actions: Handlers,
  endpoints: z.record(z.string(), Endpoint),
  jobs: named(JobSpec).optional(),
  crons: named(CronSpec).optional(),
  migrations: named(MigrationSpec).optional(),
  channels: z.record(z.string().max(100), Handlers.valueType).optional(),
  // A hook under a mistyped name would never hear of a payment.
  payments: Handlers.refine(
    (hooks) => Object.keys(hooks).every((name) => PAYMENT_HOOKS.some((hook) => hook === name)),
    `The hooks are ${PAYMENT_HOOKS.join(", ")}`,
  ).optional(),
  // A rule under a mistyped name would leave the files open.
  uploads: Handlers.refine(
    (rules) => Object.keys(rules).every((name) => UPLOAD_RULES.some((rule) => rule === name)),
    `The rules are ${UPLOAD_RULES.join(", ")}`,
  ).optional(),
});

/** What a capsule's server declares. */
export type Manifest = z.infer<typeof Manifest>;

function* flawsOf({ schema, migrations = {}, endpoints }: Manifest): Generator<Flaw> {
  yield* schemaFlaws(schema);
  for (const [name, { table }] of Object.entries(migrations)) {
    const message = `The schema has no table "${table}". If it was dropped, remove its migrations too`;
    if (!Object.hasOwn(schema, table)) yield { path: ["migrations", name], message };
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

export function parseManifest(description: unknown, dialect: Dialect): Manifest {
  if (JSON.stringify(description).length > MAX_MANIFEST_CHARACTERS) {
    throw new ManifestError([{ path: ["schema"], message: `It holds at most ${MAX_MANIFEST_CHARACTERS} characters` }]);
  }
  const parsed = Manifest.safeParse(description);
  const flaws: Flaw[] = parsed.success ? [...flawsOf(parsed.data)] : parsed.error.issues;
  if (parsed.success && dialect === "lakebed") flaws.push(...newInSchema(parsed.data.schema));
  if (!parsed.success || flaws.length > 0) throw new ManifestError(flaws);
  return parsed.data;
}
