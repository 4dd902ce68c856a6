export { Checkout } from "./checkout.ts";
export * from "./local.ts";
export * from "./remote.ts";
export { diffOf, logOf, remoteUrlOf, statusOf } from "./status.ts";
