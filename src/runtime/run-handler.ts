import { clock } from "../lib/clock.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Guest } from "../sandbox/guest.ts";
import { contextDataOf, hostFunctionsOf } from "../services/index.ts";
import type { HandlerCall, HandlerKind, ServedApp } from "../services/service.ts";
import { expectedOf, isBusy, isExpected, withLimitAdvice } from "./faults.ts";
import { withPlace } from "./modules.ts";
import { type CapsuleCode, dispatch } from "./server-code.ts";
import type { Transactions } from "./transactions.ts";

/** A handler, and what it is called with. */
export interface Invocation {
  /** The export of sdk/server/dispatch.ts that calls it. */
  kind: string;
  name: string;
  input: unknown;
}

export interface HandlerRun extends Invocation, HandlerCall {
  /** Which services and which budget it gets. */
  as: HandlerKind;
  transactions?: Transactions;
}

/** Loading gets a budget of its own where it could use up the handler's: that of one who is suspended, or with packages. */
async function preload(guest: Guest, code: CapsuleCode, as: HandlerKind): Promise<unknown> {
  const supervision = code.governor?.supervise({ handler: "server's top level", userId: "" }, true);
  const call = await dispatch(guest, code, as);
  return guest.call({ ...call, supervision, name: "preload", argument: code.server.entry, host: {} });
}

/** Calls one handler in a guest, and logs its failure. Nothing that the handler began runs on after this. */
export async function runHandler(guest: Guest, code: CapsuleCode, app: ServedApp, run: HandlerRun): Promise<unknown> {
  const { kind, name, input, as, who, database, writes, transactions } = run;
  const { server, onLog } = code;
  const context = contextDataOf(app, as, run);
  const argument = { entry: server.entry, dialect: server.dialect, context, name, input, root: code.root?.() };
  const caller = { handler: name ? `${kind} "${name}"` : kind, userId: who?.userId ?? "" };
  const supervision = code.governor?.supervise(caller, kind === "query" || kind === "channel");
  try {
    const suspension = supervision?.suspension();
    if (!guest.hasStarted && (suspension ? !suspension.refuses : server.chunks?.length)) await preload(guest, code, as);
    const value = await guest.call({
      ...(await dispatch(guest, code, as)),
      ...(transactions && { signal: transactions.signal, onWait: () => transactions.onWait() }),
      supervision,
      name: kind,
      argument,
      ...hostFunctionsOf(app, as, run),
    });
    await database.finish();
    await writes?.finish();
    await transactions?.end(true);
    return value;
  } catch (thrown) {
    database.abandon();
    const ended = await Promise.allSettled([database.finish(), writes?.finish(), transactions?.end(false)]);
    // A bug in the database reaches the handler as an error, and is still no fault of the app's.
    const [bug] = ended.flatMap((each) =>
      each.status === "rejected" && !isExpected(each.reason) ? [each.reason] : [],
    );
    const error = withLimitAdvice(expectedOf(bug ?? transactions?.failure ?? thrown));
    if (isBusy(error)) throw error;
    const stack = error instanceof GuestError ? error.guestStack : undefined;
    const message = withPlace(`${kind} ${name} failed: ${error.message}`, stack, server);
    onLog({ at: clock.iso(), level: "error", message, failure: true });
    throw error;
  }
}
