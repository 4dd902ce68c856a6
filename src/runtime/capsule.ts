import * as z from "zod";
import type { Change } from "../database/changes.ts";
import { FIRST_ROWS, handOverRest, handOverSome } from "../database/hand-over.ts";
import type { SharedReads } from "../database/shared-reads.ts";
import type { Store } from "../database/store.ts";
import { clock } from "../lib/clock.ts";
import type { Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import { isSameValue } from "../protocol/field-values.ts";
import type { EndpointInput, EndpointOutput } from "../protocol/handler-calls.ts";
import { isSameSchema, type Manifest } from "../protocol/manifest.ts";
import type { ServedApp } from "../services/service.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { checkUploadRead } from "./rules.ts";
import type { Invocation } from "./run-handler.ts";
import { type JobWork, type Observation, Runner, unwrap, type WriteWork } from "./runner.ts";
import type { CapsuleCode } from "./server-code.ts";

export const MAX_ACTION_RESULT_BYTES = 48 * 1024;
const GROUPS = { query: "queries", mutation: "mutations", action: "actions" } as const;

const SIGN_IN_REQUIRED = "Sign in to use this app.";

const Response = z.object({
  status: z.number(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  body: z.string(),
});

const Answered = z.object({ value: z.unknown().optional(), refusal: z.string().optional() });

/** Lets a caller store something in a mutation's transaction, and skip a mutation that it has already run. */
export interface Receipt {
  find(sql: SqlExecutor): Promise<{ value: unknown } | undefined>;
  keep(transaction: SqlExecutor, value: unknown): Promise<void>;
}

/** A capsule's handlers on a database. `build`, `tests`, `browse`, Preview and live apps all run them through this. */
export class Capsule {
  readonly manifest: Manifest;
  readonly store: Store;
  readonly code: CapsuleCode;
  readonly #onCommit: (changes: Change[]) => void;
  readonly #runner: Runner;

  constructor(code: CapsuleCode, manifest: Manifest, store: Store, onCommit: (changes: Change[]) => void) {
    this.code = code;
    this.manifest = manifest;
    this.store = store;
    this.#onCommit = onCommit;
    this.#runner = new Runner(this, onCommit);
  }

  /** As its services see it now. */
  get app(): ServedApp {
    const { server, grants, appUrl, findUpload, askAi } = this.code;
    return {
      dialect: server.dialect,
      manifest: this.manifest,
      grants: grants(),
      url: appUrl?.(),
      findUpload,
      askAi,
      checkUploadRead: (file, who) => checkUploadRead(this, file, who),
    };
  }

  /** A deploy has changed the shape of the rows since this was live, so it must write none. */
  get isOutdated(): boolean {
    const { schema } = this.store;
    const isSame = schema === this.manifest.schema || isSameSchema(schema, this.manifest.schema);
    return !isSame || this.code.successor?.() !== undefined;
  }

  /** The time that its jobs and crons go by. */
  now(): number {
    return this.code.now?.() ?? clock.now();
  }

  /** Rejects only when the query may not be run at all. */
  async observe(name: string, args: unknown[], who: Identity | null, shared?: SharedReads): Promise<Observation> {
    this.admit("query", name, who);
    return this.consult({ kind: "query", name, input: args }, who, shared);
  }

  async query(name: string, args: unknown[], who: Identity | null): Promise<unknown> {
    return unwrap(await this.observe(name, args, who));
  }

  /** Runs any handler as a query runs. The caller has checked that there is one, and parses its value. */
  consult(invocation: Invocation, who: Identity | null, shared?: SharedReads): Promise<Observation> {
    return this.#runner.query(invocation, who, shared);
  }

  /** Runs a query, and tells a refusal of the caller apart from a failure. */
  async dryRunQuery(name: string, who: Identity, args: unknown[] = []): Promise<z.infer<typeof Answered>> {
    return Answered.parse(unwrap(await this.consult({ kind: "dryRunQuery", name, input: args }, who)));
  }

  async action(name: string, args: unknown[], who: Identity | null, address = ""): Promise<unknown> {
    this.admit("action", name, who);
    const value = await this.#runner.act({ kind: "action", name, input: args }, { who, address });
    if (Buffer.byteLength(JSON.stringify(value ?? null)) <= MAX_ACTION_RESULT_BYTES) return value;
    throw new ApiError(
      "too_large",
      `An action's result holds at most ${MAX_ACTION_RESULT_BYTES} bytes as JSON. Return only the fields that the client needs, or a part at a time`,
    );
  }

  async mutation(
    name: string,
    args: unknown[],
    who: Identity | null,
    receipt?: Receipt,
    address = "",
  ): Promise<unknown> {
    this.admit("mutation", name, who);
    return this.#write(
      who,
      async (run, writer, capsule) => {
        capsule.admit("mutation", name, who);
        const earlier = await receipt?.find(writer.sql);
        if (earlier) return earlier.value;
        const value = await run({ kind: "mutation", name, input: args });
        if (receipt) await receipt.keep((await writer.save()).transaction, value);
        return value;
      },
      address,
    );
  }

  /** One try of a job or a cron. Says whether its last transaction has marked it as done. */
  job(invocation: Invocation, work: JobWork): Promise<boolean> {
    return this.#runner.job(invocation, work);
  }

  /** Runs a payment's hook as a mutation, unless `event` gives nothing. What `keep` stores commits with its writes. */
  paymentHook(
    name: string,
    call: { event: (sql: SqlExecutor) => Promise<unknown> } & Pick<Receipt, "keep">,
  ): Promise<void> {
    return this.#write(null, async (run, writer) => {
      const event = await call.event(writer.sql);
      if (event === undefined) return;
      await run({ kind: "payments", name, input: [event] });
      await call.keep((await writer.save()).transaction, undefined);
    });
  }

  findEndpoint(method: string, path: string): string | undefined {
    return Object.entries(this.manifest.endpoints).find(
      ([, route]) => route.method === method && route.path === path,
    )?.[0];
  }

  async endpoint(name: string, input: EndpointInput, who: Identity | null, address = ""): Promise<EndpointOutput> {
    this.checkSignIn(who);
    const invocation = { kind: "endpoint", name, input };
    const route = this.manifest.endpoints[name];
    if (route?.action) return Response.parse(await this.#runner.act(invocation, { who, address }));
    if (route?.readOnly) return Response.parse(await this.#runner.read(invocation, who));
    return this.#write(
      who,
      async (run, _, capsule) => {
        capsule.checkSignIn(who);
        if (!isSameValue(capsule.manifest.endpoints[name], route))
          throw new ApiError("busy", "A deploy changed this endpoint just now, and nothing was done. Try again");
        return Response.parse(await run(invocation));
      },
      address,
    );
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
    const isDone = await this.#write(account, async (run, writer) => {
      await run({ kind: "upgrade", name: "", input: { guestUserId, userId } });
      const { transaction, changes } = await writer.save();
      await remember?.(transaction);
      await this.code.payments?.book.handOver(transaction, guestUserId, userId);
      return handOverSome(this.store, transaction, changes, handOver, FIRST_ROWS);
    });
    if (!isDone) await handOverRest(this.store, handOver, this.#onCommit);
  }

  /** Runs `onAccountDelete`, and `forget` in the same transaction. */
  deleteAccount(account: Identity, forget: (transaction: SqlExecutor) => Promise<void>): Promise<void> {
    return this.#write(account, async (run, writer) => {
      await run({ kind: "accountDelete", name: "", input: [{ userId: account.userId }] });
      await forget((await writer.save()).transaction);
    });
  }

  /** There is a mutation `seed`, and no table has a row. */
  async wantsSeed(): Promise<boolean> {
    return Object.hasOwn(this.manifest.mutations, "seed") && this.store.isEmpty();
  }

  async seedIfEmpty(owner: Identity): Promise<void> {
    if (await this.wantsSeed()) await this.mutation("seed", [], owner);
  }

  /** One database request outside any handler, in a transaction of its own. */
  direct(request: unknown): Promise<unknown> {
    return this.#runner.direct(request);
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

  /** One that has waited for its turn behind a migration runs on the new release, as it would have a moment later. */
  #write<T>(who: Identity | null, work: WriteWork<T>, address = who ? "" : undefined): Promise<T> {
    const visitor = address === undefined ? undefined : { who, address };
    const written = this.store.turn(() => (this.code.successor?.() ?? this).#runner.write(who, visitor, work));
    return written.finally(() => this.code.payments?.catchUp());
  }
}
