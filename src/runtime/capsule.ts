import pLimit from "p-limit";
import * as z from "zod";
import { type Change, Changes, type Reads } from "../database/changes.ts";
import { Database } from "../database/database.ts";
import { FIRST_ROWS, handOverRest, handOverSome } from "../database/hand-over.ts";
import type { SharedReads } from "../database/shared-reads.ts";
import type { Store } from "../database/store.ts";
import { Writer } from "../database/writer.ts";
import { clock } from "../lib/clock.ts";
import type { AppGrants, Identity, LogEntry } from "../protocol/app.ts";
import type { ModuleGraph, ReadContent } from "../protocol/capsule.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import type { EndpointInput, EndpointOutput } from "../protocol/handler-calls.ts";
import { type Manifest, parseManifest } from "../protocol/manifest.ts";
import { BUDGETS } from "../protocol/profile.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Network } from "../sandbox/fetch.ts";
import type { Governor } from "../sandbox/governor.ts";
import type { Guest } from "../sandbox/guest.ts";
import { withGuest } from "../sandbox/pool.ts";
import { contextDataOf, hostFunctionsOf } from "../services/index.ts";
import type { ServedApp } from "../services/service.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { loaderFor } from "./chunks.ts";
import { expectedOf, isExpected, withLimitAdvice } from "./faults.ts";
import { withPlace } from "./modules.ts";

export const MAX_ACTION_RESULT_BYTES = 48 * 1024;
const DISPATCH = "lakebed/internal/dispatch";
const GROUPS = { query: "queries", mutation: "mutations", action: "actions" } as const;

const SIGN_IN_REQUIRED = "Sign in to use this app.";

const Response = z.object({
  status: z.number(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  body: z.string(),
});

const Answered = z.object({ value: z.unknown().optional(), refusal: z.string().optional() });

export interface CapsuleCode {
  /** Whose code this is. Guests stay warm between calls, and only for the same owner. */
  owner: string;
  server: ModuleGraph;
  readContent: ReadContent;
  grants(): AppGrants;
  onLog(entry: LogEntry): void;
  onFetch?(): void;
  network?: Network;
  /** The time at which a check has stopped the app's clock, if it has. */
  now?(): number | undefined;
  /** The app's URL in a frame, ending in a slash. Handlers read URLs under it as its client does. */
  root?(): string | undefined;
  /** The root of `ctx.appUrl`, ending in a slash. */
  appUrl?(): string | undefined;
  signal?: AbortSignal;
  /** For code that visitors call. */
  governor?: Governor;
}

/** A query's value or failure, and what that depends on. */
export type Observation = { reads: Reads } & ({ value: unknown } | { error: unknown });

/** Lets a caller store something in a mutation's transaction, and skip a mutation that it has already run. */
export interface Receipt {
  find(sql: SqlExecutor): Promise<{ value: unknown } | undefined>;
  keep(transaction: SqlExecutor, value: unknown): Promise<void>;
}

const warmKey = ({ owner, server }: CapsuleCode) => `${owner}/${server.hash}`;

const dispatch = async (guest: Guest, code: CapsuleCode, kind?: string) => ({
  ...BUDGETS[code.server.dialect][kind === "action" ? "action" : "other"],
  module: DISPATCH,
  load: await loaderFor(guest, code.server, code.readContent),
  allowedHosts: code.grants().allowedHosts,
  onLog: (entry: LogEntry, stack?: string) =>
    code.onLog({ ...entry, message: withPlace(entry.message, stack, code.server) }),
  onFetch: code.onFetch,
  network: code.network,
  now: code.now?.(),
  signal: code.signal,
});

/** Asks something of a server as a whole, for which it needs no host. */
const ask = async (guest: Guest, code: CapsuleCode, name: string) =>
  guest.call({ ...(await dispatch(guest, code)), name, argument: code.server.entry, host: {} });

/** Loads a server, and checks what it declares. */
export async function describeCapsule(code: CapsuleCode): Promise<Manifest> {
  // Not a warm guest, so that what the modules print as they load is always seen.
  return parseManifest(await withGuest(undefined, (guest) => ask(guest, code, "describe")));
}

/** The code of each query's handler, by name. */
export async function readQueryCode(code: CapsuleCode): Promise<Record<string, string>> {
  return z
    .record(z.string(), z.string())
    .parse(await withGuest(warmKey(code), (guest) => ask(guest, code, "queryCode")));
}

/** A capsule's handlers on a database. `build`, `tests`, `browse`, Preview and live apps all run them through this. */
export class Capsule {
  readonly manifest: Manifest;
  readonly store: Store;
  readonly code: CapsuleCode;
  readonly #onCommit: (changes: Change[]) => void;
  // With the writers' turns that is three queues, so slow actions hold up no query, and one app never takes every guest.
  readonly #queries = pLimit(4);
  readonly #others = pLimit(11);

  constructor(code: CapsuleCode, manifest: Manifest, store: Store, onCommit: (changes: Change[]) => void) {
    this.code = code;
    this.manifest = manifest;
    this.store = store;
    this.#onCommit = onCommit;
  }

  /** As its services see it now. */
  get app(): ServedApp {
    const { server, grants, appUrl } = this.code;
    return { dialect: server.dialect, manifest: this.manifest, grants: grants(), url: appUrl?.() };
  }

  /** Rejects only when the query may not be run at all. */
  async observe(name: string, args: unknown[], who: Identity | null, shared?: SharedReads): Promise<Observation> {
    this.admit("query", name, who);
    return this.#queries(() =>
      this.#read("queries", (guest, database) => this.#run(guest, database, "query", name, args, who), shared),
    );
  }

  async query(name: string, args: unknown[], who: Identity | null): Promise<unknown> {
    return unwrap(await this.observe(name, args, who));
  }

  /** Runs a query, and tells a refusal of the caller apart from a failure. */
  async dryRunQuery(name: string, who: Identity, args: unknown[] = []): Promise<z.infer<typeof Answered>> {
    const run = (guest: Guest, database: Database) => this.#run(guest, database, "dryRunQuery", name, args, who);
    return Answered.parse(unwrap(await this.#queries(() => this.#read("queries", run))));
  }

  async action(name: string, args: unknown[], who: Identity | null): Promise<unknown> {
    this.admit("action", name, who);
    const value = unwrap(
      await this.#others(() =>
        this.#read("others", (guest, database) => this.#run(guest, database, "action", name, args, who)),
      ),
    );
    if (Buffer.byteLength(JSON.stringify(value ?? null)) <= MAX_ACTION_RESULT_BYTES) return value;
    throw new ApiError(
      "too_large",
      `An action's result holds at most ${MAX_ACTION_RESULT_BYTES} bytes as JSON. Return only the fields that the client needs, or a part at a time`,
    );
  }

  async mutation(name: string, args: unknown[], who: Identity | null, receipt?: Receipt): Promise<unknown> {
    this.admit("mutation", name, who);
    return this.#write(async (guest, writer) => {
      const earlier = await receipt?.find(writer.sql);
      if (earlier) return earlier.value;
      const value = await this.#run(guest, new Database(this.store, { writer }), "mutation", name, args, who);
      if (receipt) await receipt.keep((await writer.save()).transaction, value);
      return value;
    });
  }

  findEndpoint(method: string, path: string): string | undefined {
    return Object.entries(this.manifest.endpoints).find(
      ([, route]) => route.method === method && route.path === path,
    )?.[0];
  }

  async endpoint(name: string, input: EndpointInput, who: Identity | null): Promise<EndpointOutput> {
    this.checkSignIn(who);
    const run = async (guest: Guest, database: Database) =>
      Response.parse(await this.#run(guest, database, "endpoint", name, input, who));
    if (this.manifest.endpoints[name]?.readOnly)
      return Response.parse(unwrap(await this.#others(() => this.#read("others", run))));
    return this.#write((guest, writer) => run(guest, new Database(this.store, { writer })));
  }

  /**
   * Runs `onGuestUpgrade`, then gives the account every `userId()` field that named the guest. Many rows take more than
   * one transaction, so `remember` may store in the first that the rest is owed.
   */
  async upgradeGuest(
    guestUserId: string,
    account: Identity,
    remember?: (transaction: SqlExecutor) => Promise<void>,
  ): Promise<void> {
    const { userId } = account;
    const handOver = { from: guestUserId, to: userId };
    await this.store.buildIndexes();
    const isDone = await this.#write(async (guest, writer) => {
      await this.#run(guest, new Database(this.store, { writer }), "upgrade", "", { guestUserId, userId }, account);
      const { transaction, changes } = await writer.save();
      await remember?.(transaction);
      return handOverSome(this.store, transaction, changes, handOver, FIRST_ROWS);
    });
    if (!isDone) await handOverRest(this.store, handOver, this.#onCommit);
  }

  /** Runs the mutation `seed`, if there is one and no table has a row. */
  async seedIfEmpty(owner: Identity): Promise<void> {
    if (Object.hasOwn(this.manifest.mutations, "seed") && (await this.store.isEmpty()))
      await this.mutation("seed", [], owner);
  }

  /** One database request outside any handler, in a transaction of its own. */
  direct(request: unknown): Promise<unknown> {
    return this.store.turn(() => this.#commit((writer) => new Database(this.store, { writer }).request(request)));
  }

  checkSignIn(who: Identity | null): void {
    if (this.manifest.requireSignIn && who?.kind !== "account") throw new ApiError("unauthorized", SIGN_IN_REQUIRED);
  }

  /** Throws unless this handler exists and this user may call it. */
  admit(kind: keyof typeof GROUPS, name: string, who: Identity | null): void {
    this.checkSignIn(who);
    if (!Object.hasOwn(this.manifest[GROUPS[kind]], name))
      throw new ApiError("not_found", `There is no ${kind} "${name.slice(0, 100)}"`);
  }

  /** Each queue has a share of the sandbox, so that it gets a guest however many the others hold. */
  #withGuest<T>(queue: string, work: (guest: Guest) => Promise<T>): Promise<T> {
    return withGuest(warmKey(this.code), work, `${this.code.owner}/${queue}`);
  }

  #read(
    queue: string,
    work: (guest: Guest, database: Database) => Promise<unknown>,
    shared?: SharedReads,
  ): Promise<Observation> {
    return this.#withGuest(queue, async (guest) => {
      const since = new Changes();
      const database = new Database(this.store, { since, shared });
      this.store.readers.add(since);
      const outcome = await work(guest, database).then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      this.store.readers.delete(since);
      if ("error" in outcome && isBusy(outcome.error)) throw outcome.error;
      return { ...outcome, reads: database.reads };
    });
  }

  #write<T>(work: (guest: Guest, writer: Writer) => Promise<T>): Promise<T> {
    return this.store.turn(() => this.#withGuest("writers", (guest) => this.#commit((writer) => work(guest, writer))));
  }

  async #commit<T>(work: (writer: Writer) => Promise<T>): Promise<T> {
    const { value, changes } = await Writer.run(this.store, work);
    if (changes?.version) this.#onCommit(changes.all());
    return value;
  }

  /** Loading gets a budget of its own where it could use up the handler's: that of one who is suspended, or with packages. */
  async #preload(guest: Guest, kind: string): Promise<unknown> {
    const { server, governor } = this.code;
    const supervision = governor?.supervise({ handler: "server's top level", userId: "" }, true);
    const call = await dispatch(guest, this.code, kind);
    return guest.call({ ...call, supervision, name: "preload", argument: server.entry, host: {} });
  }

  async #run(
    guest: Guest,
    database: Database,
    kind: string,
    name: string,
    input: unknown,
    who: Identity | null,
  ): Promise<unknown> {
    const { server, onLog } = this.code;
    const { app } = this;
    const handler = kind === "action" ? kind : database.canWrite ? "mutation" : "query";
    const context = contextDataOf(app, handler);
    const argument = { entry: server.entry, context, name, input, root: this.code.root?.() };
    const caller = { handler: name ? `${kind} "${name}"` : kind, userId: who?.userId ?? "" };
    const supervision = this.code.governor?.supervise(caller, kind === "query");
    try {
      const suspension = supervision?.suspension();
      if (!guest.hasStarted && (suspension ? !suspension.refuses : server.chunks?.length))
        await this.#preload(guest, kind);
      const value = await guest.call({
        ...(await dispatch(guest, this.code, kind)),
        supervision,
        name: kind,
        argument,
        ...hostFunctionsOf(app, handler, { who, database }),
      });
      await database.finish();
      return value;
    } catch (thrown) {
      // Nothing that the handler began may run on after its transaction.
      const [finished] = await Promise.allSettled([database.finish()]);
      // A bug in the database reaches the handler as an error, and is still no fault of the app's.
      const error = withLimitAdvice(
        expectedOf(finished.status === "rejected" && !isExpected(finished.reason) ? finished.reason : thrown),
      );
      if (isBusy(error)) throw error;
      const stack = error instanceof GuestError ? error.guestStack : undefined;
      const message = withPlace(`${kind} ${name} failed: ${error.message}`, stack, server);
      onLog({ at: clock.iso(), level: "error", message, failure: true });
      throw error;
    }
  }
}

/** The handler was not let run, which says nothing about its code. */
const isBusy = (error: unknown) => isApiError(error) && error.code === "busy";

function unwrap(observation: Observation): unknown {
  if ("error" in observation) throw observation.error;
  return observation.value;
}
