import { expect, it } from "vitest";
import { sized } from "./size.ts";

interface Trial {
  /** Takes the thing to this size or count, and checks that it works. It rejects with the product's refusal. */
  reach(amount: number): Promise<unknown>;
  /** What a refusal must leave as it was. */
  state(): Promise<unknown>;
}

type Limit = [
  what: string,
  lastAccepted: number,
  refusal: string | RegExp,
  setUp: () => Promise<Trial>,
  options?: { firstRefused?: number; heavy?: boolean },
];

/** For what only `npm run stress` runs. */
export const HEAVY = { heavy: true };
export const heavyTest = (name: string, test: () => Promise<void>) => {
  if (sized(0, 1)) it(name, { timeout: 900_000 }, test);
};

export function tryBothSides(limits: Limit[]) {
  for (const [what, last, refusal, setUp, { firstRefused = last + 1, heavy = false } = {}] of limits) {
    (heavy ? heavyTest : it)(`${what}: takes ${last}, and refuses ${firstRefused}`, async () => {
      const { reach, state } = await setUp();
      await reach(last);
      const before = await state();
      await expect(reach(firstRefused)).rejects.toThrow(refusal);
      expect(await state()).toEqual(before);
    });
  }
}

/** A `reach` that adds one at a time, to the `count` that there are already. */
export function oneByOne(add: (n: number) => Promise<unknown>, count = 0) {
  return async (total: number) => {
    while (count < total) await add(++count);
  };
}

/** `total` in parts of `most`, and what is left. */
export const partsOf = (total: number, most: number) =>
  Array.from({ length: Math.ceil(total / most) }, (_, n) => Math.min(most, total - n * most));

/** Text of this many bytes, and about half as many characters. */
export const textOf = (bytes: number) => "é".repeat(bytes / 2) + "x".repeat(bytes % 2);

export async function bodyOf(pending: Promise<Response>) {
  const response = await pending;
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.status}: ${text}`);
  return text ? JSON.parse(text) : undefined;
}
