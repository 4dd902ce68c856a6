// These set the clock of the isolate that the product runs in.
import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { liveOf } from "../support/socket.ts";
import { anonymous } from "../support/worker.ts";

const HOUR_MS = 3_600_000;

const FILES = capsuleFiles(`schema: { t: table({ a: string() }) },
  endpoints: { add: endpoint({ method: "POST", path: "/add" }, async (ctx) => json(await ctx.db.t.insert({ a: "one" }))) }`);

afterEach(() => void vi.useRealTimers());

async function appOf() {
  const { project, url, call, socket } = await liveOf(FILES);
  socket.close();
  const host = () => env.APP_HOSTS.getByName(`live:${project.id}`);
  const alarmAt = () => runInDurableObject(host(), (_, { storage }) => storage.getAlarm());
  return {
    call,
    host,
    alarmAt,
    add: async () => (await anonymous(`${url}add`, { method: "POST" })).json(),
    /** Rings whatever alarm has come by then, and gives the backups once the app has no work due. */
    async after(hours: number) {
      vi.setSystemTime(Date.now() + hours * HOUR_MS);
      while (((await alarmAt()) ?? Number.POSITIVE_INFINITY) <= Date.now() + 60_000) {
        await runDurableObjectAlarm(host());
        await scheduler.wait(1);
      }
      return call("GET", "/backups");
    },
  };
}

it("backs an app up a day after a change, with no visitor, and lets an idle one sleep", async () => {
  const { call, host, alarmAt, add, after } = await appOf();
  await add();
  expect(await after(23)).toEqual({ backups: [] });
  await add();
  await evictDurableObject(host());
  const { backups, daily } = await after(1);
  expect([backups, daily]).toMatchObject([[], [{ id: 1, reason: "Daily", rows: 2, release: 1 }]]);
  expect(await call("GET", "/backups/1")).toEqual(await call("GET", "/data"));
  expect(await alarmAt()).toBeNull();

  await add();
  expect(await call("POST", "/backups/1/restore")).toEqual({ rows: 2, backup: 2 });
  expect((await after(24)).daily).toEqual(daily);
  expect(await alarmAt()).toBeNull();
  await call("DELETE", "/backups/1");
  expect((await call("GET", "/backups")).daily).toBeUndefined();
});

it("keeps seven daily backups, apart from those that a person's actions made", async () => {
  const { call, add, after } = await appOf();
  const put = (a: number) => call("PUT", "/data", { format: 1, tables: { t: [{ a: `${a}` }] } });
  for (let n = 0; n < 6; n++) await put(n);
  const { backups } = await call("GET", "/backups");
  for (let day = 0; day < 8; day++) {
    await add();
    await after(24);
  }
  const kept = await after(24);
  expect(kept.backups).toEqual(backups);
  expect(kept.daily.map(({ rows }) => rows)).toEqual([9, 8, 7, 6, 5, 4, 3]);
  for (let n = 0; n < 6; n++) await put(n);
  expect((await call("GET", "/backups")).daily).toEqual(kept.daily);
});

it("makes a backup that is due though its alarm was lost", async () => {
  const { host, call, add, after } = await appOf();
  await add();
  await after(1);
  await runInDurableObject(host(), (_, { storage }) => storage.deleteAlarm());
  await evictDurableObject(host());
  await call("GET", "/backups");
  expect((await after(23)).daily).toMatchObject([{ rows: 1 }]);
});
