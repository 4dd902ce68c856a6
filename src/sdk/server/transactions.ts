// The guest's side of `ctx.transaction`, of what commits with one, and of `ctx.jobs`.
import type { ContextData, TransactionBegun } from "../../protocol/handler-calls.ts";
import type { JobContext, Jobs } from "../capsule/handlers.ts";
import { host } from "../guest/host.ts";
import type { Send } from "./tables.ts";

/** How the services of one `ctx` reach the host. */
export type Sender = (service: string) => Send;
export type Transact = JobContext["transaction"];

/** What the services of one `ctx` share. Only a handler that may do outside work has `transact`. */
export interface Link {
  sender: Sender;
  /** For what commits with a transaction. Where none is open, each request gets one of its own. */
  write: Sender;
  transact?: Transact;
  /** Whether it may do outside work just now. */
  isOutside?(): boolean;
}

const NO_FETCH = "A transaction cannot fetch. Fetch before or after ctx.transaction";

export const toHost: Sender = (service) => (request) => host.callHost(service, request);

/** JSON would turn a Date into text and NaN into `null`, which means now. */
const timeOf = (at: unknown) => (at === undefined || Number.isFinite(at) ? at : String(at));

export const jobsOf = (send: Send): Jobs => ({
  add: (name, args, options) => send({ op: "add", name, args, at: timeOf(options?.at) }),
  cancel: (id) => send({ op: "cancel", id }),
});

/**
 * One call's transactions. While one is open, the host holds back its answers to all that was asked before. So whatever
 * runs meanwhile is inside it, even where a handler has several branches under way.
 */
export function transactionsOf(
  data: ContextData,
  contextOf: (data: ContextData, sender: Sender) => object,
): Required<Link> {
  let open: number | undefined;
  const send: Send = (request) => host.callHost("transaction", request);

  async function inTransaction(work: (sender: Sender) => unknown, options?: { once?: string }): Promise<unknown> {
    if (open !== undefined)
      throw new Error("A transaction is open already. Inside it, use tx.db and tx.jobs, and not ctx");
    const begun = await send<TransactionBegun>({ op: "begin", once: options?.once });
    if (!("id" in begun)) return begun.result;
    const { id } = begun;
    open = id;
    host.askHost("holdAnswers", NO_FETCH);
    try {
      let result: unknown;
      try {
        result = await work((service) => (request) => send({ op: "use", id, service, request }));
        // A result that JSON cannot hold must fail here, where it is rolled back.
        if (options?.once !== undefined) JSON.stringify(result);
      } catch (error) {
        await send({ op: "rollBack", id });
        throw error;
      }
      await send({ op: "commit", id, result: options?.once === undefined ? undefined : result });
      return result;
    } finally {
      open = undefined;
      host.askHost("releaseAnswers");
    }
  }

  const outside =
    (sender: Sender): Sender =>
    (service) =>
    (request) =>
      open === undefined
        ? sender(service)(request)
        : Promise.reject(new Error(`Inside a transaction, use tx.${service} and not ctx.${service}`));
  const transact = (work: (tx: object) => unknown, options?: { once?: string }) =>
    inTransaction((sender) => work(contextOf(data, sender)), options);
  return {
    transact: transact as Transact,
    isOutside: () => open === undefined,
    sender: outside(toHost),
    write: outside((service) => (request) => inTransaction((sender) => sender(service)(request)) as never),
  };
}
