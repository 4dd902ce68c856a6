import type { SessionReply } from "../../protocol/frame.ts";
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
