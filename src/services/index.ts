import { authDataOf } from "../protocol/app.ts";
import type { ContextData, ServiceData, ServiceName } from "../protocol/handler-calls.ts";
import type { HostFunction, HostFunctions } from "../sandbox/host-function.ts";
import type { HandlerCall, HandlerKind, ServedApp, Service } from "./service.ts";

const EVERYWHERE = { dialects: ["lakebed", "capsule"], handlers: ["query", "mutation", "action"] } as const;

/** All that a handler's `ctx` can hold. */
const SERVICES: { [Name in ServiceName]: Service<ServiceData[Name]> } = {
  auth: {
    ...EVERYWHERE,
    // It is asked for, and not sent, so that the host knows when one result of a query serves every user.
    data: () => null,
    answerAtOnce({ who, database }) {
      database.reads.ofCaller = true;
      return authDataOf(who);
    },
  },
  env: { ...EVERYWHERE, data: ({ grants }) => grants.env },
  db: {
    ...EVERYWHERE,
    data: ({ manifest }) => Object.keys(manifest.schema),
    answer: ({ database }, request) => database.request(request),
  },
  // The sandbox takes its entries, as it does `console`'s.
  log: { ...EVERYWHERE, data: () => null },
  appUrl: { ...EVERYWHERE, dialects: ["capsule"], data: ({ url }) => url },
};

const servicesOf = ({ dialect }: ServedApp, kind: HandlerKind) =>
  Object.entries(SERVICES).filter(
    ([, { dialects, handlers }]) => dialects.includes(dialect) && handlers.includes(kind),
  );

export const contextDataOf = (app: ServedApp, kind: HandlerKind): ContextData =>
  Object.fromEntries(servicesOf(app, kind).map(([name, service]) => [name, service.data(app)]));

/** What the guest may ask of the host during one call. */
export function hostFunctionsOf(
  app: ServedApp,
  kind: HandlerKind,
  call: HandlerCall,
): Record<"host" | "atOnce", HostFunctions> {
  const host: Record<string, HostFunction> = {};
  const atOnce: Record<string, HostFunction> = {};
  for (const [name, { answer, answerAtOnce }] of servicesOf(app, kind)) {
    if (answer) host[name] = (request) => answer(call, request);
    if (answerAtOnce) atOnce[name] = (request) => answerAtOnce(call, request);
  }
  return { host, atOnce };
}
