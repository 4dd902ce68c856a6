import * as z from "zod";
import type { AddressKind } from "../protocol/addresses.ts";
import type { Identity } from "../protocol/app.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import type { PageState } from "../protocol/headless.ts";
import { formatPosition, locate } from "../runtime/modules.ts";
import { GuestError } from "../sandbox/errors.ts";
import { type HostFunctions, hostFunction } from "../sandbox/host-function.ts";
import { CookieJar } from "./cookie-jar.ts";
import { GuestRequest, requestEndpoint } from "./endpoint-function.ts";
import { HeadlessPage } from "./headless-page.ts";
import type { Scratch } from "./scratch.ts";

const MAX_PAGES = 6;

const Who = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("guest"), userId: z.string(), displayName: z.string() }),
  z.object({
    kind: z.literal("account"),
    userId: z.string(),
    displayName: z.string(),
    email: z.string(),
    emailVerified: z.boolean(),
  }),
]);
const Env = z.record(z.string(), z.string());

/** What one test may ask of the app. `end` must be called after it. */
export class TestHost {
  readonly functions: HostFunctions;
  /** A page ran out of memory, so the test's outcome says nothing about the app. */
  hasPageTooLarge = false;
  readonly #client: ModuleGraph;
  readonly #scratch: Scratch;
  readonly #pages: HeadlessPage[] = [];
  /** By user. A test user is one browser, whose pages and requests share its cookies. */
  readonly #jars = new Map<string, CookieJar>();
  readonly #running = new Set<Promise<unknown>>();

  /** `setEnv` adds to what the handlers find in `ctx.env`. */
  constructor(
    scratch: Scratch,
    client: ModuleGraph,
    address: AddressKind,
    setEnv: (env: Record<string, string>) => void,
  ) {
    this.#scratch = scratch;
    this.#client = client;
    const { capsule } = scratch;
    const inEnv = <Shape extends z.ZodRawShape>(
      shape: Shape,
      run: (argument: z.output<z.ZodObject<Shape>>) => unknown,
    ) =>
      hostFunction(z.looseObject({ env: Env }), (argument) => {
        setEnv(argument.env);
        return run(parseInput(z.object(shape), argument));
      });
    const functions: HostFunctions = {
      empty: () => scratch.empty(),
      db: (request) => capsule.direct(request),
      call: inEnv(
        {
          who: Who.nullable(),
          kind: z.enum(["query", "mutation", "action"]),
          name: z.string(),
          args: z.array(z.unknown()),
        },
        ({ who, kind, name, args }) => capsule[kind](name, args, who),
      ),
      endpoint: inEnv({ who: Who.nullable(), request: GuestRequest }, ({ who, request }) =>
        requestEndpoint(capsule, request, { identity: who, address, cookies: who ? this.#jarOf(who) : undefined }),
      ),
      upgrade: inEnv({ who: Who, guestUserId: z.string() }, ({ who, guestUserId }) => {
        const jar = this.#jars.get(guestUserId);
        if (jar) this.#jars.set(who.userId, jar);
        return capsule.upgradeGuest(guestUserId, who);
      }),
      open: inEnv({ who: Who, path: z.string() }, async ({ who, path }) => {
        if (this.#pages.length >= MAX_PAGES)
          throw new ApiError("limit_reached", `One test opens at most ${MAX_PAGES} pages`);
        const page = await HeadlessPage.create(scratch, client, { identity: who, address, cookies: this.#jarOf(who) });
        return { id: this.#pages.push(page) - 1, state: await this.#located(page.open(path)) };
      }),
      step: hostFunction(z.object({ id: z.number(), step: z.unknown() }), ({ id, step }) => {
        const page = this.#pages[id];
        if (!page)
          throw new ApiError(
            "not_found",
            "This page was closed with its test. Open one in each test, or in beforeEach",
          );
        return this.#located(page.step(step));
      }),
    };
    const tracked = Object.entries(functions).map(([name, run]) => [
      name,
      (argument: unknown) => this.#track(run(argument)),
    ]);
    this.functions = Object.fromEntries(tracked);
  }

  /** Waits for what the test did not await, so that none of it reaches the next one. */
  async end(): Promise<void> {
    await Promise.allSettled(this.#running);
    for (const page of this.#pages.splice(0)) page.close();
    await this.#scratch.server.watches.settled();
  }

  #jarOf({ userId }: Identity): CookieJar {
    const jar = this.#jars.get(userId) ?? new CookieJar();
    this.#jars.set(userId, jar);
    return jar;
  }

  #track(result: unknown): Promise<unknown> {
    const work = Promise.resolve(result).finally(() => this.#running.delete(work));
    this.#running.add(work);
    return work;
  }

  /** Puts the client's file and line before each error. */
  async #located(pending: Promise<PageState>): Promise<PageState> {
    const withPlace = (message: string, stack = "") => {
      const position = locate(stack, this.#client);
      return position ? `${formatPosition(position)}: ${message}` : message;
    };
    try {
      const state = await pending;
      return {
        ...state,
        messages: state.messages.map((entry) => ({ ...entry, message: withPlace(entry.message, entry.stack) })),
      };
    } catch (error) {
      if (!(error instanceof GuestError)) throw error;
      this.hasPageTooLarge ||= error.fault === "memory";
      throw new ApiError("refused", withPlace(error.message, error.guestStack));
    }
  }
}
