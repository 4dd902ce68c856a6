import * as z from "zod";
import type { AddressKind, AppAddress } from "./addresses.ts";
import { HEADLESS_ORIGIN } from "./headless.ts";
import { MAX_ROLES, ROLE_NAME } from "./roles.ts";

const slug = "app";
const domain = new URL(HEADLESS_ORIGIN).host;

/** Where the real browser finds the app that it checks. No request to these leaves the browser. */
export const CHECKED_ADDRESSES: Record<AddressKind, { base: string; address: AppAddress }> = {
  origin: {
    base: `${HEADLESS_ORIGIN}/`,
    address: { format: 1, origin: "https://builder.test", slug, domains: [domain], domain },
  },
  frame: {
    base: `${HEADLESS_ORIGIN}/a/${slug}/`,
    address: { format: 1, origin: HEADLESS_ORIGIN, slug, domains: [] },
  },
};

/** Where a check's host makes a browser the user in the request's body. */
export const BECOME_PATH = "/__lakebed/auth/become";

/** An `Identity`, as a test names it. */
export const TestIdentity = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("guest"), userId: z.string(), displayName: z.string() }),
  z.object({
    kind: z.literal("account"),
    userId: z.string(),
    displayName: z.string(),
    email: z.string(),
    emailVerified: z.boolean(),
    roles: z.array(z.string().regex(ROLE_NAME)).max(MAX_ROLES.ofUser).optional(),
  }),
]);
