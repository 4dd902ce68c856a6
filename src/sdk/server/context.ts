import type { AuthData } from "../../protocol/app.ts";
import type { ContextData, ServiceData, ServiceName } from "../../protocol/handler-calls.ts";
import { host } from "../guest/host.ts";
import { appUrlAt } from "../web/app-url.ts";
import { createAuthContext } from "./auth.ts";
import type { ServerContext } from "./capsule.ts";
import { databaseOf } from "./tables.ts";

const logger = (level: "info" | "warn" | "error") => (message: unknown, data?: unknown) =>
  host.log(level, message, data);

/** The guest's side of each service, held to the type that apps see. The host checks every request, and trusts none of it. */
const SERVICES: { [Name in ServiceName]: (data: ServiceData[Name]) => ServerContext[Name] } = {
  auth: (given) => createAuthContext(given ?? host.askHost<AuthData>("auth")),
  env: (env) => env,
  db: (tables) => databaseOf(tables) as ServerContext["db"],
  log: () => ({ info: logger("info"), warn: logger("warn"), error: logger("error") }),
  appUrl: (root) => (path) => appUrlAt(root, path),
};

/** A member is made on first use, since the host takes note of a query that asks who is calling. */
function addService<Name extends ServiceName>(ctx: object, name: Name, data: ServiceData[Name]): void {
  let service: unknown;
  Object.defineProperty(ctx, name, {
    configurable: true,
    enumerable: true,
    get: () => (service ??= SERVICES[name](data)),
    set(replacement) {
      service = replacement;
    },
  });
}

/** A handler's `ctx`. */
export function createContext(context: ContextData): object {
  const ctx = {};
  for (const [name, data] of Object.entries(context)) addService(ctx, name as ServiceName, data);
  return ctx;
}
