import * as z from "zod";
import { ApiError } from "../../protocol/errors.ts";
import type { Answer } from "./http.ts";

const MAX_QUOTED_CHARACTERS = 1000;

const text = z.string().optional().catch(undefined);
const Details = z.object({ message: text, hint: text, bucket: text, resetAt: text });
const ErrorBody = Details.extend({ error: z.union([z.string(), Details]).optional().catch(undefined) });

/** Lakebed's errors have several layouts, and some are plain text. */
function detailsOf(answer: Answer): z.infer<typeof Details> {
  const { error, ...outer } = ErrorBody.safeParse(answer.json).data ?? {};
  return { ...outer, ...(typeof error === "string" ? { message: error } : error) };
}

export function quoteAnswer(answer: Answer): string {
  const { message = answer.text, hint = "" } = detailsOf(answer);
  const words = `${message} ${hint}`.trim().slice(0, MAX_QUOTED_CHARACTERS);
  return words ? `${answer.status}, "${words}"` : String(answer.status);
}

function adviceFor(answer: Answer): string {
  const { status, headers } = answer;
  if (status === 429) {
    const { bucket, resetAt } = detailsOf(answer);
    const after = headers.get("retry-after");
    const when = resetAt ?? (after && /^\d+$/.test(after) ? `${after} seconds` : after);
    const retry = when ? `Try again after ${when}` : "Try again later";
    return `A quota${bucket ? ` (${bucket})` : ""} is used up, which no change to the app can fix. ${retry}, or use built-in hosting`;
  }
  if (status === 401 || status === 403)
    return "The Lakebed token may have been revoked, or belong to an account that does not own this deploy";
  if (status >= 500) return "The fault is on Lakebed's side. Try again later";
  if (/deleteTables|(?:drop|delet|remov)\w* .*table|table.* (?:drop|delet|remov)/i.test(answer.text))
    return "The schema drops a table, which Lakebed allows only for its exact number of rows. Put the table back, or deploy again and have a person confirm the loss";
  return "";
}

/** Why Lakebed's API turned a request down, and what to do. */
export function refusal(answer: Answer): ApiError {
  const message = `Not deployed: Lakebed answered ${quoteAnswer(answer)}. ${adviceFor(answer)}`.trim();
  return new ApiError(answer.status === 429 ? "rate_limited" : "refused", message);
}
