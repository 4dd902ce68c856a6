import type { AuthData } from "../../protocol/app.ts";
import type { ContextData, ServiceData, ServiceName } from "../../protocol/handler-calls.ts";
import type { JobContext } from "../capsule/handlers.ts";
import { host } from "../guest/host.ts";
import { appUrlAt } from "../web/app-url.ts";
import { aiOf } from "./ai.ts";
import { emailOf } from "./email.ts";
import { paymentsOf } from "./payments.ts";
import { authContextOf } from "./roles.ts";
import { databaseOf } from "./tables.ts";
import { jobsOf, type Link, type Transact, toHost, transactionsOf } from "./transactions.ts";

const logger = (level: "info" | "warn" | "error") => (message: unknown, data?: unknown) =>
  host.log(level, message, data);

/** The guest's side of each service, held to the type that apps see. The host checks every request, and trusts none of it. */
const SERVICES: { [Name in ServiceName]: (data: ServiceData[Name], link: Link) => JobContext[Name] } = {
  auth: (given) => authContextOf(given ?? host.askHost<AuthData>("auth")),
  env: (env) => env,
  db: (data, { sender }) => databaseOf(data, sender("db")) as JobContext["db"],
  log: () => ({ info: logger("info"), warn: logger("warn"), error: logger("error") }),
  appUrl: (root) => (path) => appUrlAt(root, path),
  uploads: () => ({ get: (key) => host.callHost("uploads", { key }) }),
  jobs: (_, { write }) => jobsOf(write("jobs")),
  payments: (_, { write }) => paymentsOf(write("payments")),
  email: (_, { write }) => emailOf(write("email")),
  ai: (_, link) => aiOf(link),
  transaction: (_, { transact }) => transact as Transact,
  job: (run) => run,
};

/** A member is made on first use, since the host takes note of a query that asks who is calling. */
function addService<Name extends ServiceName>(ctx: object, name: Name, data: ServiceData[Name], link: Link): void {
  let service: unknown;
  Object.defineProperty(ctx, name, {
    configurable: true,
    enumerable: true,
    get: () => (service ??= SERVICES[name](data, link)),
    set(replacement) {
      service = replacement;
    },
  });
}

/** A handler's `ctx`, or a transaction's. */
export function createContext(context: ContextData, sender = toHost): object {
  const ctx = {};
  const link = context.transaction ? transactionsOf(context.transaction, createContext) : { sender, write: sender };
  for (const name in context) addService(ctx, name as ServiceName, context[name as ServiceName] as never, link);
  return ctx;
}
