import { authDataOf } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ContextData, ServiceData, ServiceName } from "../protocol/handler-calls.ts";
import type { HostFunction, HostFunctions } from "../sandbox/host-function.ts";
import { ai } from "./ai.ts";
import { heldService } from "./held-writes.ts";
import type { HandlerCall, HandlerKind, ServedApp, Service } from "./service.ts";
import { uploads } from "./uploads.ts";

const EVERYWHERE = { dialects: ["lakebed", "capsule"], handlers: ["query", "mutation", "action", "job"] } as const;

function refuse(message: string): never {
  throw new ApiError("bad_request", message);
}

/** All that a handler's `ctx` can hold. */
const SERVICES: { [Name in ServiceName]: Service<ServiceData[Name]> } = {
  auth: {
    ...EVERYWHERE,
    // It is asked for, and not sent, so that the host knows when one result of a query serves every user.
    data: () => null,
    answerAtOnce({ who, database }, _, app) {
      database.reads.ofCaller = true;
      return authDataOf(who, app);
    },
  },
  env: { ...EVERYWHERE, data: ({ grants }) => grants.env },
  db: {
    ...EVERYWHERE,
    data: ({ manifest, dialect }) => ({ tables: Object.keys(manifest.schema), dialect }),
    answer: ({ database }, request) => database.request(request),
  },
  // The sandbox takes its entries, as it does `console`'s.
  log: { ...EVERYWHERE, data: () => null },
  appUrl: { ...EVERYWHERE, dialects: ["capsule"], data: ({ url }) => url },
  uploads,
  ai,
  jobs: heldService("jobs"),
  payments: heldService("payments"),
  email: heldService("email"),
  transaction: {
    dialects: ["capsule"],
    handlers: ["action", "job"],
    data: (app) => contextDataOf(app, "mutation"),
    answer: async ({ transactions }, request) =>
      (transactions ?? refuse("No transaction can be opened here")).request(request),
  },
  job: { dialects: ["capsule"], handlers: ["job"], data: (_, call) => call?.job },
};

const servicesOf = ({ dialect }: ServedApp, kind: HandlerKind) =>
  Object.entries(SERVICES).filter(
    ([, { dialects, handlers }]) => dialects.includes(dialect) && handlers.includes(kind),
  );

export const contextDataOf = (app: ServedApp, kind: HandlerKind, call?: HandlerCall): ContextData =>
  Object.fromEntries(servicesOf(app, kind).map(([name, service]) => [name, service.data(app, call)]));

/** What the guest may ask of the host during one call. */
export function hostFunctionsOf(
  app: ServedApp,
  kind: HandlerKind,
  call: HandlerCall,
): Record<"host" | "atOnce", HostFunctions> {
  const host: Record<string, HostFunction> = {};
  const atOnce: Record<string, HostFunction> = {};
  for (const [name, { answer, answerAtOnce }] of servicesOf(app, kind)) {
    if (answer) host[name] = (request) => answer(call, request, app);
    if (answerAtOnce) atOnce[name] = (request) => answerAtOnce(call, request, app);
  }
  return { host, atOnce };
}
