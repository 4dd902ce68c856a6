import * as z from "zod";

const Digest = z.string().regex(/^[0-9a-f]{64}$/, "Give a SHA-256 digest as 64 lowercase hex digits");
const Version = z.string().regex(/^\d+\.\d+\.\d+$/, "Give an exact version, such as 1.2.3");

/** The release of Lakebed's SDK that a deploy uses. `files` are the server's, by their path under `dist/`. */
export const LakebedPins = z.object({
  lakebed: Version,
  preact: Version,
  files: z
    .record(z.string().regex(/^(?:[\w-]+\/)*[\w-]+\.js$/), Digest)
    .refine((files) => "server.js" in files, "Pin server.js"),
});
export type LakebedPins = z.infer<typeof LakebedPins>;

export const DEFAULT_LAKEBED_PINS: LakebedPins = {
  lakebed: "0.0.39",
  preact: "10.28.0",
  files: {
    "server.js": "09faf5649aec73ae706a0e6d7b65a61c3c494f20fd11f2104e74b3e586eabcd8",
    "database/query.js": "f11d3eddff17477d05fe8b4de55c4d570f025c7c0b8115c0a73f952921cf6a1b",
    "database/schema.js": "cae38e65f125a8f00256ef98ed1201d7bbe98b156a0a493edd0cc86eb7293b75",
  },
};

export const LakebedToken = z
  .string()
  .trim()
  .regex(/^[!-~]{8,2000}$/, "A Lakebed token has 8 to 2,000 ASCII characters, and no spaces");

export const LakebedTokenBody = z.object({ token: LakebedToken });

export const LakebedTokenState = z.object({
  source: z.enum(["account", "builder"]).nullable().describe("Whose token the caller's deploys use"),
});
export type LakebedTokenState = z.infer<typeof LakebedTokenState>;

export const LakebedState = z
  .object({
    deploy: z
      .object({
        deployId: z.string(),
        url: z.string(),
        expiresAt: z.string().nullable(),
        claimUrl: z.string().nullable(),
      })
      .nullable()
      .describe("`expiresAt` and `claimUrl` are `null` once the deploy has an owner"),
  })
  .meta({ id: "LakebedState" });
export type LakebedState = z.infer<typeof LakebedState>;
