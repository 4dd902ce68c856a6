export * from "./auth.ts";
export * from "./capsule.ts";
export type * from "./database.ts";
export * from "./responses.ts";
export * from "./schema.ts";
