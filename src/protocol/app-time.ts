// What a test or a `browse` asks of an app's clock and its jobs.
import * as z from "zod";

const allowFailures = z.boolean().optional();

export const TimeRequest = z.discriminatedUnion("do", [
  z.object({ do: z.literal("set"), time: z.number() }),
  z.object({ do: z.literal("advance"), ms: z.number().min(0), allowFailures }),
  z.object({ do: z.literal("runDue"), allowFailures }),
  z.object({ do: z.literal("runCron"), name: z.string(), allowFailures }),
  /** The clock runs again. */
  z.object({ do: z.literal("reset") }),
]);
export type TimeRequest = z.infer<typeof TimeRequest>;

export interface TimePassed {
  /** Where the clock stands, unless it still runs. */
  fixed?: number;
  /** A sentence for each of the first tries that failed. */
  failures: string[];
  /** Why it ran no further. */
  limit?: string;
}
