// What an operation tells of the calls that the app's server made to other hosts.
import { clip } from "../lib/words.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { firstOf, section } from "./format.ts";

export const sentLines = (calls: string[]): string[] => section("real calls to other hosts", calls);

/** One sentence for all the checks of a run or a deploy, if they made any such call. */
export const sentNotes = (calls: string[]): string[] =>
  calls.length > 0 ? [`The checks made these real calls to other hosts: ${calls.join(", ")}`] : [];

const listOfCalls = (calls: string[]): string => clip(firstOf(calls, 5).join(", "), 600);

/** `what` starts the sentence. */
export const unfakedCaveat = (what: string, calls: string[]): Caveat => ({
  kind: "unchecked",
  warning: `${what} is unchecked where it calls another host, which no check reaches: ${listOfCalls(calls)}`,
});
