// `lakebed/server`
export * from "./auth.ts";
export * from "./capsule.ts";
export type * from "./database.ts";
export type { HandlerOptions } from "./define.ts";
export * from "./responses.ts";
export * from "./schema.ts";
