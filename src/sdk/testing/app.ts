import { type Identity, testUser } from "../../protocol/app.ts";
import { HEADLESS_ORIGIN, type PageState } from "../../protocol/headless.ts";
import { host } from "../guest/host.ts";
import type {
  ActionArgs,
  ActionName,
  ActionResult,
  MutationArgs,
  MutationName,
  MutationResult,
  QueryArgs,
  QueryName,
  QueryResult,
  ServerContext,
} from "../server/capsule.ts";
import type { Schema } from "../server/schema.ts";
import { Page } from "./page.ts";

/** The type of `__testCtx`: a `ctx` of the signed-in user "Tester", whose every write commits at once. */
export type TestContext<App> = ServerContext<App extends { schema: infer S extends Schema } ? S : Schema>;

export interface TestCaller<App> {
  query<Name extends QueryName<App>>(name: Name, ...args: QueryArgs<App, Name>): Promise<QueryResult<App, Name>>;
  mutation<Name extends MutationName<App>>(
    name: Name,
    ...args: MutationArgs<App, Name>
  ): Promise<MutationResult<App, Name>>;
  action<Name extends ActionName<App>>(name: Name, ...args: ActionArgs<App, Name>): Promise<ActionResult<App, Name>>;
  /** Calls an endpoint. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
}

export interface TestUser<App> extends TestCaller<App> {
  userId: string;
  /** Renders the client as this user, until the test ends. */
  open(path?: string): Promise<Page>;
}

export interface TestApp<App> {
  /** A signed-in user. A name always gives the same one, and "Owner" is `ctx.env.OWNER_USER_ID`. */
  user(name: string): TestUser<App>;
  /** A new guest. */
  guest(): TestUser<App>;
  /** A caller with no session, such as a webhook. */
  nobody: TestCaller<App>;
  /** The rows themselves, past any handler. */
  db: TestContext<App>["db"];
  /** Signs a guest in, which moves their rows to the account. */
  upgrade(guest: TestUser<App>, name: string): Promise<TestUser<App>>;
}

export type AnyApp = Record<
  "queries" | "mutations" | "actions",
  Record<string, (ctx: never, ...args: unknown[]) => unknown>
>;

/** Under this, a test's user keeps who they are. */
export const IDENTITY = Symbol();

/** The ways to act as someone. */
export function actorsOf<App>(env: Record<string, string>) {
  function caller(who: Identity | null): TestCaller<App> {
    const call =
      (kind: string) =>
      (name: string, ...args: unknown[]) =>
        host.callHost<never>("call", {
          who,
          env,
          kind,
          name,
          args: args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1),
        });
    async function fetch(path: string, init?: RequestInit): Promise<Response> {
      const request = new Request(new URL(path, HEADLESS_ORIGIN), init);
      const sent = {
        url: request.url,
        method: request.method,
        headers: [...request.headers],
        body: host.toBase64(await request.bytes()),
      };
      const { body, ...fields } = await host.callHost<ResponseInit & { body: string }>("endpoint", {
        who,
        env,
        request: sent,
      });
      return new Response(host.fromBase64(body), fields);
    }
    return { query: call("query"), mutation: call("mutation"), action: call("action"), fetch };
  }

  const user = (who: Identity): TestUser<App> => ({
    ...caller(who),
    [IDENTITY as never]: who,
    userId: who.userId,
    async open(path = "/") {
      const origin = new Error();
      const { id, state } = await host.callHost<{ id: number; state: PageState }>("open", { who, env, path });
      return new Page(id, state, origin);
    },
  });

  return { caller, user };
}

/** The project's app, typed from the server: `createTestApp<typeof app>()`. `env` is added to `ctx.env`. */
export function createTestApp<App = AnyApp>({ env = {} }: { env?: Record<string, string> } = {}): TestApp<App> {
  const { caller, user } = actorsOf<App>(env);
  return {
    user: (name) => user(testUser(name)),
    guest: () => user({ kind: "guest", userId: `guest:${crypto.randomUUID()}`, displayName: "Guest" }),
    nobody: caller(null),
    db: Reflect.get(globalThis, "__testCtx").db,
    async upgrade({ userId }, name) {
      await host.callHost("upgrade", { env, guestUserId: userId, who: testUser(name) });
      return user(testUser(name));
    },
  };
}
