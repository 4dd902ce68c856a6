import type { Context } from "hono";
import type { AddressKind } from "../protocol/addresses.ts";
import { APP_BASE_HEADER } from "../protocol/objects.ts";
import type { HostedApp } from "./hosted-app.ts";

/** `principal` is who was given a Preview's URL. It is empty for a live app. */
export type InApp = { Bindings: { app: HostedApp; principal: string } };
export type AppContext = Context<InApp>;

/** The app's absolute URL as this request has it, ending in a slash. */
export const baseOf = (c: AppContext): string => c.req.header(APP_BASE_HEADER) ?? "";

export const kindOfBase = (base: string): AddressKind => (new URL(base).pathname === "/" ? "origin" : "frame");

export const kindOf = (c: AppContext): AddressKind => kindOfBase(baseOf(c));
