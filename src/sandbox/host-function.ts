import type * as z from "zod";
import { parseInput } from "../protocol/errors.ts";

export type HostFunction = (argument: unknown) => unknown;
export type HostFunctions = Readonly<Record<string, HostFunction>>;

/** A guest is a stranger, so each function parses what it is sent. */
export const hostFunction =
  <Schema extends z.ZodType>(schema: Schema, run: (argument: z.output<Schema>) => unknown): HostFunction =>
  (argument) =>
    run(parseInput(schema, argument));
