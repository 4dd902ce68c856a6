import type * as z from "zod";
import { parseInput } from "../protocol/errors.ts";

export type HostFunction = (argument: unknown) => unknown;
export type HostFunctions = Readonly<Record<string, HostFunction>>;

/** More than fit in a guest. The host would need far more memory for them than their text takes. */
const MAX_PARTS = 250_000;

/** The parts that a guest's text is split into, which may be read lazily. */
export function fewEnough<T>(parts: Iterable<T>): T[] {
  const taken = Iterator.from(parts)
    .take(MAX_PARTS + 1)
    .toArray();
  if (taken.length > MAX_PARTS) throw new RangeError(`A text can be split into at most ${MAX_PARTS} parts`);
  return taken;
}

/** Throws for a query string with too many pairs, without parsing it. */
export const checkPairs = (query: string): void => void fewEnough(query.matchAll(/[^&]+/g).map(() => 0));

/** A guest is a stranger, so each function parses what it is sent. */
export const hostFunction =
  <Schema extends z.ZodType>(schema: Schema, run: (argument: z.output<Schema>) => unknown): HostFunction =>
  (argument) =>
    run(parseInput(schema, argument));
