import * as z from "zod";
import { CLIENT_MODULES } from "../generated/browser.ts";
import { KIT_MODULES } from "../generated/kit.ts";
import { clock } from "../lib/clock.ts";
import { AI_CALL } from "../protocol/ai-calls.ts";
import { authDataOf, type LogEntry, testUser } from "../protocol/app.ts";
import type { ModuleGraph, ReadContent } from "../protocol/capsule.ts";
import { parseInput } from "../protocol/errors.ts";
import { HEADLESS_ORIGIN } from "../protocol/headless.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { loaderFor } from "../runtime/chunks.ts";
import type { CapsuleCode } from "../runtime/server-code.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Guest } from "../sandbox/guest.ts";
import { acquire, release } from "../sandbox/pool.ts";
import { contextDataOf } from "../services/index.ts";
import { UNSCRIPTED } from "./checked-ai.ts";
import { PAGE_TOO_LARGE } from "./headless-page.ts";
import type { OutsideCalls } from "./outside-calls.ts";
import type { ScratchApp } from "./scratch-app.ts";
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
  /** Why it may have gone otherwise in a browser, if it did not pass and its page was simulated. */
  doubt?: string;
  logs: LogEntry[];
  /** Its real calls to other hosts. */
  sent?: string[];
  /** Its calls that were not faked, which leave it unchecked. */
  unfaked?: string[];
  /** How far into the app it went. */
  reach?: "server" | "page";
}

export interface TestedApp {
  code: CapsuleCode;
  manifest: Manifest;
  client: ModuleGraph;
  /** Gives `work` the app, whose server logs to `onLog`. */
  use<T>(onLog: (entry: LogEntry) => void, work: (app: ScratchApp) => Promise<T>): Promise<T>;
}

function reachOf({ used }: TestHost): TestOutcome["reach"] {
  if (used.has("open")) return "page";
  return ["call", "endpoint", "upgrade", "time"].some((name) => used.has(name)) ? "server" : undefined;
}

/** After a call that was not faked, neither a pass nor a failure says how the app does with the real host. */
function withOutsideCalls(outcome: TestOutcome, outside: OutsideCalls): TestOutcome {
  const [sent, unfaked] = [outside.sent.take(), outside.unfaked.take()];
  const notes = outside.takeHostNotes().map((message): LogEntry => ({ at: clock.iso(), level: "warn", message }));
  const { name, reach } = outcome;
  const logs = [...outcome.logs, ...notes];
  if (unfaked.length === 0) return { ...outcome, logs, sent };
  if (unfaked[0]?.startsWith(AI_CALL))
    return { name, status: "skipped", reason: `Unchecked, since ${UNSCRIPTED}`, logs, reach, unfaked };
  const address = unfaked[0]?.split(" ")[1];
  const reason = `Unchecked, since no check reaches another host, and this was not faked: ${unfaked.join(", ")}. Call app.fakeFetch("${address}", answer) first`;
  return { name, status: "skipped", reason, logs, reach, unfaked };
}

/** Runs the tests of one file that `wanted` picks by name when their turn comes, each on an empty database. */
export function runTestFile(
  { code, manifest, client, use }: TestedApp,
  { graph: file, readContent }: { graph: ModuleGraph; readContent: ReadContent },
  wanted: (name: string) => boolean,
): Promise<TestOutcome[]> {
  const logs: LogEntry[] = [];
  const onLog = (entry: LogEntry) => void logs.push(entry);
  const { signal, server } = code;
  const grants = code.grants();
  const served = { dialect: server.dialect, manifest, grants, url: `${HEADLESS_ORIGIN}/` };
  const context = { ...contextDataOf(served, "mutation"), auth: authDataOf(testUser("Tester"), served) };

  return use(onLog, async (app) => {
    let host = new TestHost(app, client);
    async function call(guest: Guest, name: string, argument: unknown): Promise<unknown> {
      host = new TestHost(app, client);
      const load = await loaderFor(guest, file, readContent, { ...CLIENT_MODULES, ...KIT_MODULES });
      const limits = {
        allowedHosts: grants.allowedHosts,
        network: app.outside.network,
        timeoutMs: TEST_TIMEOUT_MS,
        signal,
      };
      return guest
        .call({ module: "lakebed/testing", name, argument, load, host: host.functions, onLog, ...limits })
        .finally(() => host.end());
    }
    const collect = async (guest: Guest) =>
      parseInput(Collected, await call(guest, "__collect", { entry: file.entry, context, dialect: server.dialect }));
    function failed(name: string, error: unknown): TestOutcome {
      signal?.throwIfAborted();
      if (!(error instanceof GuestError)) throw error;
      if (host.hasPageTooLarge) return { name, status: "skipped", reason: PAGE_TOO_LARGE, logs: logs.splice(0) };
      if (host.lacksScript) return { name, status: "skipped", reason: error.message, logs: logs.splice(0) };
      return { name, status: "failed", error, logs: logs.splice(0) };
    }

    const outcomes: TestOutcome[] = [];
    let guest = await acquire();
    try {
      const tests = (await collect(guest))
        .map((test, index) => ({ ...test, index }))
        .filter(({ name }) => wanted(name));
      for (const { name, skipped, index } of tests) {
        if (skipped) outcomes.push({ name, status: "skipped", logs: [] });
        if (skipped || !wanted(name)) continue;
        if (guest.ended) {
          release(guest);
          guest = await acquire();
          await collect(guest);
        }
        const next = tests.find((later) => later.index > index && !later.skipped)?.index;
        const passed = (): TestOutcome => ({ name, status: "passed", logs: logs.splice(0) });
        const outcome = await call(guest, "__run", { index, next }).then(passed, (error) => failed(name, error));
        const doubt = outcome.status === "passed" ? undefined : host.doubt;
        outcomes.push(withOutsideCalls({ ...outcome, reach: reachOf(host), doubt }, app.outside));
      }
    } catch (error) {
      outcomes.push(withOutsideCalls(failed("", error), app.outside));
    } finally {
      release(guest);
    }
    return outcomes;
  });
}
