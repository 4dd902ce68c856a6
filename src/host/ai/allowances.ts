import { networkOf } from "../../auth/addresses.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { figure } from "../../lib/words.ts";
import type { AiConnection } from "../../protocol/ai.ts";
import { AI_SHARES } from "../../protocol/ai-limits.ts";
import { APP_OWNER } from "../../protocol/app.ts";
import type { Visitor } from "../../protocol/visitor.ts";
import type { HostedApp } from "../hosted-app.ts";
import { type Allowance, WHOLE_APP } from "./spending.ts";

/** It bounds the day's rows, where a model costs nothing. */
const MAX_CALLS = 100_000;
/** A household or an office shares one. */
const VISITORS_PER_ADDRESS = 5;
const ADDRESS_SHARE_OF_CAP = 0.5;

/** Anyone can become any number of guests, so an address has limits too. A second try at a schema is no second call. */
export function allowancesOf(
  { isLive, keys }: HostedApp,
  { dailyDollars, visitorCalls }: AiConnection,
  visitor: Visitor | undefined,
  isSecondTry: boolean,
): Allowance[] {
  const dollars = dailyDollars * AI_SHARES[isLive ? "live" : "preview"];
  const whole = {
    payer: WHOLE_APP,
    calls: MAX_CALLS,
    dollars,
    refusal: "This app has reached its limit on AI for today. Try again tomorrow",
    advice: `${isLive ? "The live app" : "Preview"} may spend $${dollars.toFixed(2)} a day, in at most ${figure(MAX_CALLS)} calls. Raise the cap in Publish, or lower maxTokens.`,
  };
  if (!isLive || !visitor || visitor.who?.userId === APP_OWNER.userId) return [whole];

  const share = (kind: string, name: string, calls: number) => ({
    payer: sha256Hex(`${keys.secret} ${kind} ${name}`).slice(0, 24),
    calls: isSecondTry ? undefined : calls,
  });
  const { who, address } = visitor;
  const allowances: Allowance[] = [whole];
  if (who)
    allowances.push({
      ...share("user", who.userId, visitorCalls),
      isForgiving: true,
      refusal: "You have reached your limit on AI for today. Try again tomorrow",
    });
  if (address)
    allowances.push({
      ...share("address", networkOf(address), visitorCalls * VISITORS_PER_ADDRESS),
      dollarsBefore: dollars > 0 ? dollars * ADDRESS_SHARE_OF_CAP : undefined,
      refusal: "Your network has reached its limit on AI for today. Try again tomorrow",
    });
  return allowances;
}
