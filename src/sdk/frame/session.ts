import type { SessionReply } from "../../protocol/frame.ts";
import type { AccountReply } from "../../protocol/sign-in.ts";
import type { Surroundings } from "../browser/platform.ts";
import type { Addresses } from "./addresses.ts";
import { listen, tell } from "./holder.ts";

/** The trusted page keeps the session, and the frame asks it. */
export function sessionsThroughHolder(addresses: Addresses): Pick<Surroundings, "changeSession" | "onOtherSession"> {
  const waiting = new Map<number, PromiseWithResolvers<SessionReply>>();
  let lastId = 0;
  listen((message) => {
    if (message.type !== "session") return;
    addresses.token = message.session?.token ?? addresses.token;
    if (message.session) waiting.get(message.id)?.resolve(message.session);
    else waiting.get(message.id)?.reject(new Error(message.error));
    waiting.delete(message.id);
  });
  return {
    changeSession(action, returnTo) {
      const pending = Promise.withResolvers<SessionReply>();
      waiting.set(++lastId, pending);
      tell({ type: "session", id: lastId, action, returnTo: returnTo && addresses.pathOf(returnTo) });
      return pending.promise;
    },
    onOtherSession: (listener) =>
      listen(
        (message) => message.type === "session" && message.id === 0 && message.session && listener(message.session),
      ),
  };
}

const OUTDATED = { error: { code: "outdated", message: "This page is out of date. Load it again to sign in" } };

/** `version` is the trusted page's. */
export function accountsThroughHolder(addresses: Addresses, version = 1): Surroundings["askAccount"] {
  if (version < 3) return async () => OUTDATED;
  const waiting = new Map<number, PromiseWithResolvers<AccountReply<SessionReply>>>();
  let lastId = 0;
  listen((message) => {
    if (message.type !== "account") return;
    const { id, reply } = message;
    if (reply && "auth" in reply) addresses.token = reply.token;
    if (reply) waiting.get(id)?.resolve(reply);
    else waiting.get(id)?.reject(new Error("No answer came"));
    waiting.delete(id);
  });
  return (request) => {
    const pending = Promise.withResolvers<AccountReply<SessionReply>>();
    waiting.set(++lastId, pending);
    tell({ type: "account", id: lastId, request });
    return pending.promise;
  };
}
