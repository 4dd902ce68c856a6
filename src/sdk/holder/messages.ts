import * as z from "zod/mini";
import type { AccountRequest } from "../../protocol/sign-in.ts";

const path = z.string().check(z.startsWith("/"));
const short = z.string().check(z.maxLength(1024));
const message = <Type extends string, Shape extends z.core.$ZodLooseShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** It goes to one route, and the server checks the rest. */
const accountRequest = z.custom<AccountRequest>((request) => typeof Object(request).action === "string");

/** From the app's frame, where the app's own code may have written any of it. */
export const FromFrame = z.discriminatedUnion("type", [
  message("hello", {}),
  /** The app has drawn itself, or failed to. */
  message("shown", {}),
  /** The app changed its route. */
  message("moved", { path, state: z.unknown(), replace: z.boolean() }),
  /** A `delta` of 0 reloads. */
  message("go", { delta: z.int() }),
  /** A whole page load within the app. */
  message("load", { path, replace: z.optional(z.boolean()) }),
  /** A new tab, a download, or a page that an endpoint serves. */
  message("open", { path, newTab: z.boolean(), download: z.nullable(z.string()) }),
  message("leave", { url: z.string(), replace: z.optional(z.boolean()) }),
  /** A form, for a path of the app or a URL of another site. */
  message("post", {
    to: z.string(),
    enctype: z.string(),
    fields: z.array(z.tuple([z.string(), z.union([z.string(), z.instanceof(File)])])),
  }),
  message("broadcast", { name: z.string(), data: z.unknown() }),
  message("picture", { path }),
  /** Of the app's content, for printing. */
  message("size", { width: z.number(), height: z.number() }),
  message("title", { title: z.string() }),
  message("store", {
    area: z.enum(["localStorage", "sessionStorage"]),
    key: z.nullable(z.string()),
    value: z.nullable(z.string()),
  }),
  message("session", { id: z.number(), action: z.enum(["load", "signIn", "signOut"]), returnTo: z.optional(path) }),
  message("account", { id: z.number(), request: accountRequest }),
  message("error", { message: z.string(), stack: z.optional(z.string()) }),
  message("log", { level: z.enum(["info", "warn", "error"]), message: z.string(), stack: z.optional(z.string()) }),
  message("rebuild", {}),
  /** The frame is about to run a newer build. */
  message("swapping", { build: short }),
  message("picked", { element: z.nullable(z.object({ path: short, line: z.int(), tag: short, text: short })) }),
]);
export type FromFrame = z.infer<typeof FromFrame>;
