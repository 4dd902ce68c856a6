import type { ContextData } from "../../protocol/handler-calls.ts";
import type { Dialect } from "../../protocol/sdk.ts";
import { host } from "../guest/host.ts";
import { createContext } from "../server/context.ts";
import { explainingMisses } from "../server/misses.ts";
import { current, obligations } from "./current.ts";
import { expect } from "./expect.ts";
import { afterAll, afterEach, beforeAll, beforeEach, describe, it, type Suite, type Test, tests } from "./suites.ts";

const started = new Set<Suite>();

/** For the runtime: loads a test file, and lists its tests. */
export async function __collect({
  entry,
  context,
  dialect,
}: {
  entry: string;
  context: unknown;
  dialect: Dialect;
}): Promise<{ name: string; skipped: boolean }[]> {
  const __testCtx = createContext(context as ContextData);
  Object.assign(globalThis, { describe, it, test: it, expect, beforeAll, beforeEach, afterEach, afterAll, __testCtx });
  current.isCapsuleApp = dialect === "capsule";
  await import(entry);
  const has = (test: Test, mode: string) => [test, ...test.suites].some((part) => part.mode === mode);
  const focused = tests.some((test) => has(test, "only"));
  return tests.map((test) => ({
    name: [...test.suites.slice(1), test].map(({ name }) => name).join(" > "),
    skipped: has(test, "skip") || (focused && !has(test, "only")),
  }));
}

/** For the runtime: runs one test with its hooks. `next` is the test that will run after it. */
export async function __run({ index, next }: { index: number; next?: number }): Promise<void> {
  const { suites = [], body } = tests[index] ?? {};
  const failures: unknown[] = [];
  obligations.length = 0;
  current.test = undefined;
  try {
    for (const suite of suites) {
      if (!started.has(suite)) for (const hook of suite.hooks.beforeAll) await hook();
      started.add(suite);
    }
    await host.callHost("empty");
    current.test = {};
    for (const hook of suites.flatMap(({ hooks }) => hooks.beforeEach)) await explainingMisses(hook);
    await explainingMisses(() => body?.());
    for (const obligation of obligations) await obligation();
  } catch (error) {
    failures.push(error);
  }
  const inward = suites.toReversed();
  const ending = inward.filter((suite) => !tests[next ?? -1]?.suites.includes(suite));
  for (const hook of [
    ...inward.flatMap(({ hooks }) => hooks.afterEach),
    ...ending.flatMap(({ hooks }) => hooks.afterAll),
  ]) {
    try {
      await hook();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0] ?? new Error(`The test threw ${failures[0]}`);
}
