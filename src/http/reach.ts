import * as z from "zod";
import { clock } from "../lib/clock.ts";
import { isLocalName } from "../lib/sites.ts";
import { messageOf } from "../protocol/errors.ts";
import { HERE_PATH } from "../protocol/moves.ts";

const ANSWER_MS = 5000;

const Here = z.object({ app: z.string().nullable() });

/**
 * Asks for an app's host over the network, as a visitor would, and says what is wrong. `appId` is the app that must
 * answer, and with `null` the builder must say that it has none there.
 */
export async function whyUnreachable(root: string, appId: string | null): Promise<string | undefined> {
  const { hostname } = new URL(root);
  if (isLocalName(hostname)) return undefined;
  try {
    const response = await fetch(root + HERE_PATH, { redirect: "manual", signal: clock.timeout(ANSWER_MS) });
    const here = Here.safeParse(await response.json().catch(() => undefined)).data;
    return here?.app === appId ? undefined : `${hostname} leads to another server, which answered ${response.status}`;
  } catch (error) {
    return `${hostname} gave no answer: ${messageOf(error)}`;
  }
}
