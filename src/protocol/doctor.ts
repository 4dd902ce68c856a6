import * as z from "zod";
import { randomId } from "../lib/digest.ts";
import { rootOfHost } from "./addresses.ts";

/** One check of a builder. A failed one says how to fix it. */
export const Finding = z
  .object({ name: z.string(), ok: z.boolean(), detail: z.string(), fix: z.string().optional() })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

export const DoctorReport = z.object({ findings: z.array(Finding) }).meta({ id: "DoctorReport" });
export type DoctorReport = z.infer<typeof DoctorReport>;

/** A host under the apps' domain that no app has. It is new each time, since a resolver remembers a name that failed. */
export const unusedRoot = (domain: string, origin: string): string =>
  rootOfHost(`check-${randomId(8)}.${domain}`, origin);

/** A capsule that writes and reads one row, for checks of the toolchain and of Lakebed. */
export const SAMPLE_CAPSULE = {
  "server/index.ts": `import { capsule, mutation, query, string, table } from "lakebed/server";

export default capsule({
  name: "Doctor",
  schema: { notes: table({ text: string() }) },
  queries: { notes: query((ctx) => ctx.db.notes.withIndex("by_creation").take(10)) },
  mutations: {
    seed: mutation(async (ctx) => {
      if (ctx.auth.userId !== ctx.env.OWNER_USER_ID) throw new Error("Only the owner can seed");
      await ctx.db.notes.insert({ text: "The page, the socket and the database work." });
    }),
  },
});
`,
  "client/index.tsx": `import { createClient } from "lakebed/client";
import type app from "../server/index";

const { useQuery } = createClient<typeof app>();

export function App() {
  return <p class="p-8 text-xl">{useQuery("notes")?.[0]?.text ?? "Loading"}</p>;
}
`,
};
