import * as z from "zod";
import { CLIENT_MODULES } from "../generated/browser.ts";
import { KIT_MODULES, PARSER_CODE } from "../generated/kit.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import type { PageState } from "../protocol/headless.ts";
import { loaderFor } from "../runtime/chunks.ts";
import { outOfMemory } from "../sandbox/errors.ts";
import type { Guest } from "../sandbox/guest.ts";
import { hostFunction } from "../sandbox/host-function.ts";
import { acquire, release } from "../sandbox/pool.ts";
import type { CookieJar } from "./cookie-jar.ts";
import { ElementState } from "./element-state.ts";
import { endpointFunction, type Visitor } from "./endpoint-function.ts";
import type { Scratch } from "./scratch.ts";
import { SimulatedSocket } from "./simulated-socket.ts";
import type { SimulatedVisit } from "./simulated-visit.ts";

const STEP_TIMEOUT_MS = 20_000;

/** Rendering in QuickJS is far slower than in a browser. */
const STEP_COMPUTE_SECONDS = 4;

/** In one step. */
const MAX_LOADS = 20;

export const PAGE_TOO_LARGE = "The simulated page ran out of memory, of which a browser has far more";

const texts = z.array(z.string());
const State = z.object({
  path: z.string(),
  title: z.string(),
  refusal: z.string().optional(),
  outline: z.string().optional(),
  elements: z.array(ElementState).optional(),
  messages: z.array(
    z.object({ level: z.enum(["info", "warn", "error"]), message: z.string(), stack: z.string().optional() }),
  ),
  events: texts,
  unchecked: texts,
  /** The page has ended. The next one opens with `tab`, and then does `step`. */
  leaving: z.object({ tab: z.unknown(), step: z.unknown().optional() }).optional(),
});
type State = z.infer<typeof State>;

type PageVisitor = Pick<Visitor, "address"> & { visit: SimulatedVisit; cookies: CookieJar };

/** The real client, on a light DOM in a guest of its own, against a scratch server. It must be closed. */
export class HeadlessPage {
  readonly #scratch: Scratch;
  readonly #client: ModuleGraph;
  #guest: Guest;
  readonly #visitor: PageVisitor;
  readonly #unchecked = new Set<string>();
  #socket: SimulatedSocket | undefined;

  private constructor(scratch: Scratch, client: ModuleGraph, guest: Guest, visitor: PageVisitor) {
    this.#scratch = scratch;
    this.#client = client;
    this.#guest = guest;
    this.#visitor = visitor;
  }

  static async create(scratch: Scratch, client: ModuleGraph, visitor: PageVisitor): Promise<HeadlessPage> {
    return new HeadlessPage(scratch, client, await acquire(), visitor);
  }

  async open(path: string): Promise<PageState> {
    return this.#follow(await this.#open(path));
  }

  /** `step` is a `PageStep`. */
  async step(step: unknown): Promise<PageState> {
    return this.#follow(await this.#call("step", step));
  }

  close(): void {
    if (this.#socket) this.#scratch.server.disconnect(this.#socket);
    this.#socket = undefined;
    release(this.#guest);
  }

  async #open(path: string, tab?: unknown): Promise<State> {
    const { name: title, endpoints: routes } = this.#scratch.capsule.manifest;
    const endpoints = Object.values(routes).flatMap((route) => (route.method === "GET" ? route.path : []));
    const { address, visit } = this.#visitor;
    const session = await visit.session();
    const { entry, chunks = [] } = this.#client;
    const hasPackages = chunks.length > 0;
    return this.#call("open", { entry, title, path, address, session, endpoints, hasPackages, tab });
  }

  /** Opens each page that the last one leads to in a new guest, so that only what a browser keeps is kept. */
  async #follow(first: State): Promise<PageState> {
    const states = [first];
    let [last, undone] = [first, first.leaving?.step];
    for (let loads = 0; last.leaving && loads < MAX_LOADS; loads++) {
      this.close();
      this.#guest = await acquire();
      last = await this.#open("/", last.leaving.tab);
      states.push(last);
      if (last.leaving || undone === undefined) continue;
      last = await this.#call("step", undone);
      states.push(last);
      undone = last.leaving?.step;
    }
    const { leaving, ...state } = last;
    const messages = states.flatMap((each) => each.messages);
    if (leaving) messages.push({ level: "error", message: "The page keeps loading itself again", stack: "" });
    for (const feature of states.flatMap((each) => each.unchecked)) this.#unchecked.add(feature);
    return { ...state, messages, events: states.flatMap((each) => each.events), unchecked: [...this.#unchecked] };
  }

  /** `null` hangs up, as the live app does when a socket's user is no longer who they were. */
  async #exchange(id: number, frames: string[]): Promise<string[] | null> {
    const { server } = this.#scratch;
    const { visit } = this.#visitor;
    await visit.refresh();
    if (this.#socket?.id !== id) {
      if (this.#socket) server.disconnect(this.#socket);
      this.#socket = new SimulatedSocket(server, id, visit.identity);
    }
    const isOutdated = JSON.stringify(this.#socket.identity) !== JSON.stringify(visit.identity);
    return isOutdated ? null : this.#socket.exchange(frames);
  }

  async #call(name: string, argument: unknown): Promise<State> {
    const { capsule } = this.#scratch;
    const { address, cookies, visit } = this.#visitor;
    const state = this.#guest.call({
      module: "lakebed/internal/page",
      name,
      argument,
      load: await loaderFor(this.#guest, this.#client, capsule.code.readContent, { ...CLIENT_MODULES, ...KIT_MODULES }),
      host: {
        exchange: hostFunction(z.object({ socket: z.number(), frames: texts }), ({ socket, frames }) =>
          this.#exchange(socket, frames),
        ),
        pause: () => null,
        session: hostFunction(z.string(), (action) => visit.change(action)),
        account: (request) => visit.account(request),
        endpoint: endpointFunction(capsule, () => ({ identity: visit.identity, address, cookies })),
        endpointWithoutCookies: endpointFunction(capsule, () => ({ identity: visit.identity, address })),
      },
      atOnce: {
        parser: hostFunction(z.enum(Object.keys(PARSER_CODE)), (name) => PARSER_CODE[name]),
        serverTime: () => capsule.code.now?.(),
        readCookies: hostFunction(z.string(), (path) => cookies.read(path, "script")),
        storeCookie: hostFunction(z.object({ text: z.string(), path: z.string() }), ({ text, path }) =>
          cookies.store(text, path, "script"),
        ),
      },
      allowedHosts: [],
      onLog: capsule.code.onLog,
      timeoutMs: STEP_TIMEOUT_MS,
      computeSeconds: STEP_COMPUTE_SECONDS,
      signal: capsule.code.signal,
    });
    // Once memory has run out, neither what the page shows nor how it fails is the app's doing.
    return State.parse(
      await state.finally(() => {
        if (this.#guest.lackedMemory) throw outOfMemory();
      }),
    );
  }
}
