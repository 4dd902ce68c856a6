import type { ActionArgs, ActionName, ActionResult, MutationArgs, MutationName, MutationResult, QueryArgs, QueryName, QueryResult, ServerContext } from "../server/capsule.ts";
import type { Schema } from "../server/schema.ts";
import { Page } from "./page.ts";
/** The type of `__testCtx`: a `ctx` of the signed-in user "Tester", whose every write commits at once. */
export type TestContext<App> = ServerContext<App extends {
    schema: infer S extends Schema;
} ? S : Schema>;
export interface TestCaller<App> {
    query<Name extends QueryName<App>>(name: Name, ...args: QueryArgs<App, Name>): Promise<QueryResult<App, Name>>;
    mutation<Name extends MutationName<App>>(name: Name, ...args: MutationArgs<App, Name>): Promise<MutationResult<App, Name>>;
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
type AnyApp = Record<"queries" | "mutations" | "actions", Record<string, (ctx: never, ...args: unknown[]) => unknown>>;
/** The project's app, typed from the server: `createTestApp<typeof app>()`. `env` is added to `ctx.env`. */
export declare function createTestApp<App = AnyApp>({ env }?: {
    env?: Record<string, string>;
}): TestApp<App>;
export {};
