// What passes between a handler in its guest and the host.
import type { AuthData } from "./app.ts";
import type { Dialect } from "./sdk.ts";

/**
 * The members of `ctx`, and what each is sent with a call. A name here compiles only with its entry in
 * services/index.ts and its guest's side in sdk/server/context.ts.
 */
export interface ServiceData {
  /** With `null`, the host is asked. */
  auth: AuthData | null;
  env: Record<string, string>;
  db: { tables: string[]; dialect: Dialect };
  log: null;
  /** Its root. */
  appUrl: string;
  uploads: null;
  ai: null;
  jobs: null;
  payments: null;
  email: null;
  /** What each `tx` is made from. */
  transaction: ContextData;
  job: { key: string; attempt: number; at: number };
}

export type ServiceName = keyof ServiceData;

/** What a guest makes a `ctx` from. A service that is left out is not in it. */
export type ContextData = Partial<ServiceData>;

/** The host's answer to `ctx.transaction`: the one that it has opened, or what an earlier try of the job gave. */
export type TransactionBegun = { id: number } | { result?: unknown };

export interface Bound {
  op: "eq" | "gt" | "gte" | "lt" | "lte";
  field: string;
  value?: unknown;
}

export interface IndexScan {
  table: string;
  index: string;
  range: Bound[];
  order: string;
}

export const LEGACY_REPLACEMENTS = {
  where: 'declare an index and use .withIndex("by_field", (q) => q.eq("field", value))',
  orderBy: 'use an index on that field with .order("asc" or "desc"); "by_creation" orders by createdAt',
  all: 'use await ctx.db.<table>.withIndex("by_creation").collect()',
  limit: 'use await ctx.db.<table>.withIndex("by_creation").take(n)',
} as const;

export const legacyMessage = (method: keyof typeof LEGACY_REPLACEMENTS): string =>
  `.${method}() belongs to Lakebed's old database API: ${LEGACY_REPLACEMENTS[method]}`;

/** An HTTP request to an endpoint, and its response. Bodies are base64. */
export interface EndpointInput {
  method: string;
  path: string;
  url: string;
  /** The absolute URL, ending in a slash, under which this request found the app. */
  root?: string;
  headers: [string, string][];
  body: string;
}

export interface EndpointOutput {
  status: number;
  headers: [string, string][];
  body: string;
}
