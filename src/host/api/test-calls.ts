import type { TestCallsApi } from "../../protocol/app-host.ts";
import { replaceRows } from "../switching.ts";
import type { Methods } from "./methods.ts";

export const testCallsApi: Methods<TestCallsApi> = {
  emptyTables: (app) => replaceRows(app),
  direct: ({ capsule }, request) => capsule.direct(request),
  callHandler: ({ capsule }, kind, name, args, who) => capsule[kind](name, args, who),
  callEndpoint: async ({ capsule }, request, identity, address) =>
    (await import("../../checks/endpoint-function.ts")).requestEndpoint(capsule, request, { identity, address }),
  upgradeGuest: (app, guestUserId, account) => app.upgradeGuest(guestUserId, account),
  async setTime({ world, store, sockets, pages }, time) {
    if (world) world.time = time;
    store.fixTime(time);
    pages.invalidate();
    sockets.watches.invalidate();
  },
  nextOutsideCall: async ({ world }) => (await world?.outsideCalls.next()) ?? null,
  answerOutsideCall: async ({ world }, id, answer) => world?.outsideCalls.answer(id, answer),
  endOutsideCalls: async ({ world }) => world?.outsideCalls.close(),
};
