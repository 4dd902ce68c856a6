import type { Identity } from "./app.ts";

/** Who has caused a call. A job has the visitor of the call that added it, although it has no session. */
export interface Visitor {
  who: Identity | null;
  /** The network address. It is empty in a check. */
  address: string;
}
