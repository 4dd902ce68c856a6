import type { Payments } from "../capsule/payments.ts";
import type { Send } from "./tables.ts";

export const paymentsOf = (send: Send): Payments => ({
  checkout: (options) => send({ op: "checkout", options }),
  refund: (id, options = {}) => send({ op: "refund", id, options }),
  cancel: (id, options = {}) => send({ op: "cancel", id, options }),
});
