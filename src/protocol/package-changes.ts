import * as z from "zod";

/** Of a package that package.json names. What it needs in turn is left out. */
export const PackageChange = z
  .object({
    name: z.string(),
    change: z.enum(["added", "changed", "removed"]),
    version: z.string().describe("For one that was removed, the version that it had"),
    was: z.string().optional().describe("For one that changed, the version that it had"),
  })
  .meta({ id: "PackageChange" });
export type PackageChange = z.infer<typeof PackageChange>;
