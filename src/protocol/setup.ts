import * as z from "zod";
import { CONNECTION_NAMES } from "./setup-names.ts";

/** Something that an app uses, and that a person must provide. */
export const SetupItem = z
  .object({
    kind: z
      .enum(["accounts", "google", ...CONNECTION_NAMES, "secret", "host", "secret_host"])
      .describe("`secret_host` is the host of an address that is kept in a secret"),
    name: z.string().describe("The secret's or the host's. For a service it is the kind"),
    state: z.enum(["ready", "missing", "optional"]).describe("`optional` is not set, and the app does without it"),
    note: z.string().describe("What follows from that state"),
    usedAt: z.string().optional().describe("The file and line of its first use"),
  })
  .meta({ id: "SetupItem" });
export type SetupItem = z.infer<typeof SetupItem>;

export const Setup = z
  .object({
    dialect: z.enum(["lakebed", "capsule"]),
    builds: z.boolean().describe("While the files do not build, only what is connected is listed"),
    items: z.array(SetupItem),
    notes: z.array(z.string()).describe("What the list may lack, such as an address that is computed"),
  })
  .meta({ id: "Setup" });
export type Setup = z.infer<typeof Setup>;

/** Mail, payments and AI have their tests under `/connections`. */
export const SetupTestBody = z.object({
  kind: z.enum(["google", "secret", "host", "secret_host"]),
  name: z.string().max(300),
});
export type SetupTestBody = z.infer<typeof SetupTestBody>;

export const SetupTest = z
  .object({ ok: z.boolean(), text: z.string().describe("What was checked, and what was not") })
  .meta({ id: "SetupTest" });
export type SetupTest = z.infer<typeof SetupTest>;
