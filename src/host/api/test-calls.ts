import { clearSpace } from "../../database/spaces.ts";
import type { TestCallsApi } from "../../protocol/app-host.ts";
import type { Methods } from "./methods.ts";

export const testCallsApi: Methods<TestCallsApi> = {
  async emptyTables({ sql, store, sockets }) {
    await sql.transaction((transaction) => clearSpace(transaction, store.space, false));
    sockets.watches.invalidate();
  },
  direct: ({ capsule }, request) => capsule.direct(request),
  callHandler: ({ capsule }, kind, name, args, who) => capsule[kind](name, args, who),
  callEndpoint: async ({ capsule }, request, identity, address) =>
    (await import("../../checks/endpoint-function.ts")).requestEndpoint(capsule, request, { identity, address }),
  upgradeGuest: (app, guestUserId, account) => app.upgradeGuest(guestUserId, account),
};
