import type { Message } from "@earendil-works/pi-ai";
import { sha256Hex } from "../../lib/digest.ts";
import { callsIn } from "./replies.ts";

/** The most steps in one round of a loop, such as an edit, a test, the edit undone and a test. */
const MAX_PERIOD = 4;
const ROUNDS_WITH_SAME_RESULTS = 3;
/** A result may differ only by a time or an id. */
const ROUNDS_WITH_ANY_RESULTS = 8;

interface Step {
  calls: string;
  results: string;
}

const byName = ([a]: [string, unknown], [b]: [string, unknown]) => (a < b ? -1 : 1);

/** The newest steps since the model was last spoken to. */
function latestSteps(messages: Message[]): Step[] {
  const steps: Step[] = [];
  let results = "";
  for (const message of messages.toReversed()) {
    if (message.role === "user" || steps.length === MAX_PERIOD * ROUNDS_WITH_ANY_RESULTS) break;
    if (message.role === "toolResult") results += JSON.stringify(message.content);
    if (message.role !== "assistant") continue;
    const calls = callsIn(message).map((call) => [call.name, Object.entries(call.arguments).sort(byName)]);
    steps.push({ calls: JSON.stringify(calls), results });
    results = "";
  }
  return steps;
}

/** A digest of the loop that the model is in, if it is in one. */
export function loopIn(messages: Message[]): string | undefined {
  const steps = latestSteps(messages);
  for (let period = 1; period <= MAX_PERIOD; period++) {
    const recurs = (member: keyof Step, rounds: number) =>
      steps.length >= period * rounds &&
      steps.slice(0, period * rounds).every((step, at) => step[member] === steps[at % period]?.[member]);
    const isStuck = recurs("calls", ROUNDS_WITH_SAME_RESULTS) && recurs("results", ROUNDS_WITH_SAME_RESULTS);
    if (!isStuck && !recurs("calls", ROUNDS_WITH_ANY_RESULTS)) continue;
    const round = steps.slice(0, period).map(({ calls }) => calls);
    return sha256Hex(round.sort().join()).slice(0, 16);
  }
  return undefined;
}
