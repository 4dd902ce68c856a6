import * as z from "zod";

export const MAX_DOMAINS = 10;

/** A custom domain of a live app. */
export const Domain = z
  .object({
    hostname: z.string(),
    state: z
      .enum(["needs_proof", "needs_pointing", "works"])
      .describe("At the last check: the TXT record was missing, or the name did not lead to the app, or it did"),
    problem: z.string().optional().describe("What the last check found"),
    proof: z.object({ name: z.string(), value: z.string() }).describe("The TXT record that proves control"),
  })
  .meta({ id: "Domain" });
export type Domain = z.infer<typeof Domain>;

export const DomainList = z.object({ domains: z.array(Domain) }).meta({ id: "DomainList" });
export type DomainList = z.infer<typeof DomainList>;
