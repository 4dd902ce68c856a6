import type { Context } from "hono";
import * as z from "zod";
import { Confirmation } from "../protocol/api.ts";
import { ApiError, apiErrorOf, ERROR_STATUS, type ErrorCode } from "../protocol/errors.ts";
import type { Unconfirmed } from "../protocol/hosting.ts";

export const ErrorReply = z
  .object({
    error: z.object({ code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]), message: z.string() }),
    confirmations: z
      .array(Confirmation)
      .optional()
      .describe("What a person must agree to. Send their ids in `confirm`"),
  })
  .meta({ id: "Error" });

class UnconfirmedError extends ApiError {
  readonly confirmations: Confirmation[];

  constructor(confirmations: Confirmation[]) {
    super(
      "conflict",
      `${confirmations.map(({ message }) => message).join(" ")} Send their ids in "confirm" to go ahead.`,
    );
    this.confirmations = confirmations;
  }
}

const isUnconfirmed = (outcome: object): outcome is Unconfirmed => "confirmations" in outcome;

/** Refuses the request when its outcome still waits for a person's word. */
export function confirmed<Outcome extends object>(outcome: Outcome): Exclude<Outcome, Unconfirmed> {
  if (isUnconfirmed(outcome)) throw new UnconfirmedError(outcome.confirmations);
  return outcome as Exclude<Outcome, Unconfirmed>;
}

export function failure(c: Context, code: ErrorCode, message: string, confirmations?: Confirmation[]): Response {
  const reply: z.infer<typeof ErrorReply> = { error: { code, message }, confirmations };
  return c.json(reply, ERROR_STATUS[code], code === "rate_limited" ? { "retry-after": "30" } : {});
}

export function answerError(error: Error, c: Context): Response {
  if (error instanceof UnconfirmedError) return failure(c, error.code, error.message, error.confirmations);
  const { code, message } = apiErrorOf(error);
  return failure(c, code, message);
}
