import * as z from "zod";
import { TimeRequest } from "../protocol/app-time.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import { TestIdentity as Who } from "../protocol/checked-app.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import type { PageState } from "../protocol/headless.ts";
import { PretendBody } from "../protocol/payments.ts";
import { withPlace } from "../runtime/modules.ts";
import { GuestError } from "../sandbox/errors.ts";
import { type HostFunctions, hostFunction } from "../sandbox/host-function.ts";
import { doubtAboutEnd, doubtAboutPage } from "./doubts.ts";
import { GuestRequest } from "./endpoint-function.ts";
import type { AppPage, ScratchApp } from "./scratch-app.ts";
import { TestAi } from "./test-ai.ts";
import { TestFakes } from "./test-fakes.ts";
import { TestFile } from "./test-upload.ts";

const MAX_PAGES = 6;

const Env = z.record(z.string(), z.string());

/** What one test may ask of the app. `end` must be called after it. */
export class TestHost {
  readonly functions: HostFunctions;
  /** A page ran out of memory, so the test's outcome says nothing about the app. */
  hasPageTooLarge = false;
  /** A page was denied a script from another site, so the same holds for a failure. */
  lacksScript = false;
  /** Why a failure of the test may come of the simulated page. */
  doubt: string | undefined;
  /** The names of the functions that the test has called. */
  readonly used = new Set<string>();
  readonly #client: ModuleGraph;
  readonly #app: ScratchApp;
  readonly #fakes: TestFakes;
  readonly #ai: TestAi;
  readonly #pages: AppPage[] = [];
  readonly #running = new Set<Promise<unknown>>();

  constructor(app: ScratchApp, client: ModuleGraph) {
    this.#app = app;
    this.#client = client;
    this.#fakes = new TestFakes(app.outside);
    this.#ai = new TestAi(app.outside.ai);
    const inEnv = <Shape extends z.ZodRawShape>(
      shape: Shape,
      run: (argument: z.output<z.ZodObject<Shape>>) => unknown,
    ) =>
      hostFunction(z.looseObject({ env: Env }), async (argument) => {
        await app.setEnv(argument.env);
        return run(parseInput(z.object(shape), argument));
      });
    const functions: HostFunctions = {
      empty: () => app.empty(),
      db: (request) => app.direct(request),
      time: inEnv({ request: TimeRequest }, ({ request }) => app.passTime(request)),
      jobs: hostFunction(z.enum(["queued", "failed"]), (state) => app.listJobs(state)),
      pretend: inEnv(
        { url: z.string("Give the URL that ctx.payments.checkout gave"), request: PretendBody },
        ({ url, request }) => app.pretendAt(url, request),
      ),
      checkouts: () => app.listCheckouts(),
      mail: hostFunction(z.strictObject({ to: z.string().optional() }), ({ to }) => app.listMail(to)),
      call: inEnv(
        {
          who: Who.nullable(),
          kind: z.enum(["query", "mutation", "action"]),
          name: z.string(),
          args: z.array(z.unknown()),
        },
        ({ who, kind, name, args }) => app.call(kind, name, args, who),
      ),
      endpoint: inEnv({ who: Who.nullable(), request: GuestRequest }, ({ who, request }) => app.request(request, who)),
      upgrade: inEnv({ who: Who, guestUserId: z.string() }, ({ who, guestUserId }) =>
        app.upgradeGuest(guestUserId, who),
      ),
      upload: inEnv({ who: Who, file: TestFile }, ({ who, file }) => app.upload(file, who)),
      mayRead: inEnv({ who: Who, key: z.string() }, ({ who, key }) => app.mayRead(key, who)),
      open: inEnv({ who: Who, path: z.string() }, async ({ who, path }) => {
        if (this.#pages.length >= MAX_PAGES)
          throw new ApiError("limit_reached", `One test opens at most ${MAX_PAGES} pages`);
        const page = await app.newPage(who);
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
      (argument: unknown) => {
        this.used.add(name);
        return this.#track(run(argument));
      },
    ]);
    this.functions = { ...Object.fromEntries(tracked), ...this.#fakes.functions, ...this.#ai.functions };
  }

  /** Waits for what the test did not await, so that none of it reaches the next one. */
  async end(): Promise<void> {
    this.#fakes.end();
    this.#ai.end();
    await Promise.allSettled(this.#running);
    this.#pages.length = 0;
    await this.#app.endVisits();
    await this.#app.setEnv({});
    if (this.used.has("time")) await this.#app.passTime({ do: "reset" });
  }

  #track(result: unknown): Promise<unknown> {
    const work = Promise.resolve(result).finally(() => this.#running.delete(work));
    this.#running.add(work);
    return work;
  }

  /** Puts the client's file and line before each error. */
  async #located(pending: Promise<PageState>): Promise<PageState> {
    try {
      const state = await pending;
      this.lacksScript ||= state.lacksScript ?? false;
      this.doubt ??= doubtAboutPage(this.#client, state);
      const messages = state.messages.map((entry) => ({
        ...entry,
        message: withPlace(entry.message, entry.stack, this.#client),
      }));
      return { ...state, messages };
    } catch (error) {
      if (!(error instanceof GuestError)) throw error;
      this.hasPageTooLarge ||= error.fault === "memory";
      this.doubt ??= doubtAboutEnd(this.#client, error);
      throw new ApiError("refused", withPlace(error.message, error.guestStack, this.#client));
    }
  }
}
