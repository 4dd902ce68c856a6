import { DURATION_RULE, parseDuration } from "../../lib/durations.ts";
import { host } from "../guest/host.ts";
import { type AnyApp, createTestApp, type TestApp } from "./app.ts";
import { obliged, requireTest, withStackOf } from "./current.ts";
import { type FakeFetch, type FetchAnswer, type FetchAnswerer, fakeFetch } from "./fake-fetch.ts";

/** Milliseconds, or a text such as "90m". */
export type Duration = number | `${number}${"ms" | "s" | "m" | "h" | "d"}`;

/** `Date` in handlers, pages and the test itself, and the times of rows. Once it is set or advanced, it stands still. */
export interface TestClock {
  set(time: Date | number | string): Promise<void>;
  advance(duration: Duration): Promise<void>;
}

/** What a test sets here ends with it. */
export interface CapsuleTestApp<App> extends TestApp<App> {
  clock: TestClock;
  /**
   * Answers the server's `fetch` of each URL that starts with `url`, which may follow a method and hold `*`. The newest
   * fake that matches answers. A call that none matches leaves the test unchecked.
   */
  fakeFetch(url: string | RegExp, answer: FetchAnswer | FetchAnswerer): FakeFetch;
}

function millisecondsOf(duration: Duration): number {
  const ms = typeof duration === "string" ? parseDuration(duration) : duration;
  if (typeof ms === "number" && ms >= 0 && Number.isFinite(ms)) return ms;
  throw new TypeError(`clock.advance takes milliseconds from 0 up, or ${DURATION_RULE}`);
}

function timeOf(given: Date | number | string): number {
  const time = new Date(given).getTime();
  if (Number.isNaN(time))
    throw new TypeError('clock.set takes a Date, milliseconds, or a text such as "2030-05-01T09:00:00Z"');
  return time;
}

/** The project's app, typed from the server: `createTestApp<typeof app>()`. `env` is added to `ctx.env`. */
export function createCapsuleTestApp<App = AnyApp>({
  env = {},
}: {
  env?: Record<string, string>;
} = {}): CapsuleTestApp<App> {
  function passTime(name: string, request: () => object): Promise<void> {
    const origin = new Error();
    async function pass(): Promise<void> {
      requireTest(name);
      const { fixed, failure } = await host.callHost<{ fixed?: number; failure?: string }>("time", {
        env,
        request: request(),
      });
      host.fixDate(fixed);
      if (failure) throw withStackOf(origin, failure);
    }
    return obliged(pass());
  }
  return {
    ...createTestApp<App>({ env }),
    clock: {
      set: (time) => passTime("clock.set", () => ({ do: "set", time: timeOf(time) })),
      advance: (duration) => passTime("clock.advance", () => ({ do: "advance", ms: millisecondsOf(duration) })),
    },
    fakeFetch,
  };
}
