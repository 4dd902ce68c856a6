// Spam sent through an app is charged to the builder's operator, and spoils the sender's address for every app.
import { guessesFor } from "./guesses.ts";
import type { Handler } from "./outline.ts";
import { marksIn, type Samples, STRANGER } from "./samples.ts";
import type { Trial, Trials } from "./trials.ts";

/** Longer than a name, so that a greeting with a limit on its length passes. */
const SPAM =
  "You have won a prize that nobody else has won this year and to claim it today you only have to visit spam.example";
const VICTIM = "privacy-victim@example.test";
const MAX_TEXTS = 6;

/** A handler that mails a stranger's text to an address of their choice. */
export interface Relay extends Pick<Handler, "kind" | "place" | "reason"> {
  handler: string;
}

const replaced = (args: unknown[], text: string, by: string): unknown[] =>
  JSON.parse(JSON.stringify(args).replaceAll(text, by));

/** The arguments that would spam a victim, if the handler put no limit on them. */
function abusesOf({ args, mail }: Trial): unknown[][] {
  const given = marksIn(args);
  const message = mail.find(({ to }) => given.includes(to));
  if (!message) return [];
  const texts = marksIn([message.subject, message.text, message.html]).filter(
    (mark) => given.includes(mark) && !mark.includes("@"),
  );
  const toVictim = replaced(args, message.to, VICTIM);
  return [...new Set(texts)].slice(0, MAX_TEXTS).map((text) => replaced(toVictim, text, SPAM));
}

export async function findRelay(handler: Handler, trials: Trials, samples: Samples): Promise<Relay | undefined> {
  const { kind, name, place, reason } = handler;
  let abuses: unknown[][] = [];
  await trials.search(
    handler,
    STRANGER,
    guessesFor(handler, trials.capsule.manifest.schema, samples, false),
    (trial) => {
      abuses = abusesOf(trial);
      return abuses.length > 0;
    },
  );
  let isRelay = false;
  for (const args of abuses)
    await trials.search(handler, STRANGER, { blanks: [], argumentsFor: () => args }, ({ mail }) => {
      isRelay ||= mail.some((message) => message.to === VICTIM && JSON.stringify(message).includes(SPAM));
      return true;
    });
  return isRelay ? { kind, handler: name, place, reason } : undefined;
}
