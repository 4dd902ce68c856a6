import type { Context } from "hono";
import { APP_BASE_HEADER } from "../protocol/objects.ts";
import type { HostedApp } from "./hosted-app.ts";

/** `holder` is who was given a Preview's URL. It is empty for a live app. */
export type InApp = { Bindings: { app: HostedApp; holder: string } };
export type AppContext = Context<InApp>;

/** The app's absolute URL, ending in a slash. */
export const baseOf = (c: AppContext): string => c.req.header(APP_BASE_HEADER) ?? "";
