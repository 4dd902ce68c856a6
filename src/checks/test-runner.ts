import * as z from "zod";
import { CLIENT_MODULES } from "../generated/browser.ts";
import { KIT_MODULES } from "../generated/kit.ts";
import type { AddressKind } from "../protocol/addresses.ts";
import { authDataOf, type LogEntry, testUser } from "../protocol/app.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import { parseInput } from "../protocol/errors.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { CapsuleCode } from "../runtime/capsule.ts";
import { loaderOf } from "../runtime/modules.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Guest } from "../sandbox/guest.ts";
import { acquire, release } from "../sandbox/pool.ts";
import { contextDataOf } from "../services/index.ts";
import type { Sql } from "../storage/sql.ts";
import { PAGE_TOO_LARGE } from "./headless-page.ts";
import { withScratch } from "./scratch.ts";
import { TestHost } from "./test-host.ts";

const TEST_TIMEOUT_MS = 30_000;

const Collected = z
  .array(z.object({ name: z.string(), skipped: z.boolean() }))
  .max(2000, "One file has at most 2000 tests");

export interface TestOutcome {
  /** Empty for a file that could not be loaded. */
  name: string;
  status: "passed" | "failed" | "skipped";
  error?: GuestError;
  /** Why it was skipped, unless the test itself asked for that. */
  reason?: string;
  logs: LogEntry[];
}

export interface TestedApp {
  sql: Sql;
  code: CapsuleCode;
  manifest: Manifest;
  client: ModuleGraph;
  address: AddressKind;
}

/** Runs the tests of one file that `wanted` picks by name, each on an empty database. */
export function runTestFile(
  app: TestedApp,
  file: ModuleGraph,
  wanted: (name: string) => boolean,
): Promise<TestOutcome[]> {
  const logs: LogEntry[] = [];
  let env = {};
  const grants = () => ({ ...app.code.grants(), env: { ...app.code.grants().env, ...env } });
  const code = { ...app.code, grants, onLog: (entry: LogEntry) => logs.push(entry) };
  const load = loaderOf(file, { ...CLIENT_MODULES, ...KIT_MODULES });

  return withScratch(app.sql, code, app.manifest, async (scratch) => {
    let host: TestHost | undefined;
    async function call(guest: Guest, name: string, argument: unknown): Promise<unknown> {
      env = {};
      const current = new TestHost(scratch, app.client, app.address, (given) => {
        env = given;
      });
      host = current;
      const { onLog, signal } = code;
      const limits = { allowedHosts: grants().allowedHosts, timeoutMs: TEST_TIMEOUT_MS, signal };
      return guest
        .call({ module: "lakebed/testing", name, argument, load, host: current.functions, onLog, ...limits })
        .finally(() => current.end());
    }
    const context = { ...contextDataOf(scratch.capsule.app, "mutation"), auth: authDataOf(testUser("Tester")) };
    const collect = async (guest: Guest) =>
      parseInput(Collected, await call(guest, "__collect", { entry: file.entry, context }));
    function failed(name: string, error: unknown): TestOutcome {
      code.signal?.throwIfAborted();
      if (!(error instanceof GuestError)) throw error;
      if (host?.hasPageTooLarge) return { name, status: "skipped", reason: PAGE_TOO_LARGE, logs: logs.splice(0) };
      return { name, status: "failed", error, logs: logs.splice(0) };
    }

    const outcomes: TestOutcome[] = [];
    let guest = await acquire();
    try {
      const tests = (await collect(guest))
        .map((test, index) => ({ ...test, index }))
        .filter(({ name }) => wanted(name));
      for (const { name, skipped, index } of tests) {
        if (skipped) {
          outcomes.push({ name, status: "skipped", logs: [] });
          continue;
        }
        if (guest.ended) {
          release(guest);
          guest = await acquire();
          await collect(guest);
        }
        const next = tests.find((later) => later.index > index && !later.skipped)?.index;
        const passed = (): TestOutcome => ({ name, status: "passed", logs: logs.splice(0) });
        outcomes.push(await call(guest, "__run", { index, next }).then(passed, (error) => failed(name, error)));
      }
    } catch (error) {
      outcomes.push(failed("", error));
    } finally {
      release(guest);
    }
    return outcomes;
  });
}
