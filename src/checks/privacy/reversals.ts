import * as z from "zod";
import type { CapsuleCode } from "../../runtime/server-code.ts";

const Reversal = z.object({ op: z.enum(["refund", "cancel"]), id: z.string() });

/** No sample row's payment or subscription exists. So a refund or a cancellation is accepted, and its id is noted. Nothing is kept. */
export const notingReversals = (
  { heldWrites, payments }: CapsuleCode,
  note: (id: string) => void,
): CapsuleCode["heldWrites"] => ({
  ...heldWrites,
  payments: (origin) => {
    const real = payments?.writes(origin);
    return {
      isEmpty: true,
      async request(argument) {
        const reversal = Reversal.safeParse(argument).data;
        return reversal ? note(reversal.id) : real?.request(argument);
      },
      async save() {},
      committed() {},
    };
  },
});
