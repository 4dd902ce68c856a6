import * as z from "zod";
import { clock } from "../lib/clock.ts";

const ANSWER_MS = 5000;
const TXT = 16;
const [NO_ERROR, NO_SUCH_NAME] = [0, 3];

const Reply = z.object({
  Status: z.int(),
  Answer: z.array(z.object({ type: z.int(), data: z.string() })).default([]),
});

/** A name's TXT records, from a resolver that speaks DNS over HTTPS as JSON. */
export async function lookUpTxt(resolver: string, name: string): Promise<string[]> {
  const response = await fetch(`${resolver}?${new URLSearchParams({ name, type: "TXT" })}`, {
    headers: { accept: "application/dns-json" },
    signal: clock.timeout(ANSWER_MS),
  });
  const reply = Reply.safeParse(await response.json().catch(() => undefined)).data;
  if (!reply) throw new Error(`The resolver answered ${response.status}, and not with DNS records`);
  if (reply.Status !== NO_ERROR && reply.Status !== NO_SUCH_NAME)
    throw new Error(`The resolver gave the DNS error ${reply.Status}`);
  // A record comes in quotes, and a long one in several quoted parts.
  return reply.Answer.filter(({ type }) => type === TXT).map(({ data }) => data.replace(/^"|" "|"$/g, ""));
}
