// While a release from before a migration serves, it adds rows of the old shape. Each must be migrated once, later.
import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { bookings, CENTS, EUROS, IN_CENTS } from "../support/bookings.ts";
import { BOOKED, CARRY, liveBookings } from "../support/live-bookings.ts";
import { owner } from "../support/worker.ts";

const TIMES_100 = 'm: migration("bookings", (old) => ({ euros: old.euros * 100 }))';
const HUNDREDFOLD = bookings("name: string(), euros: number()", [TIMES_100]);
const BOTH_WAYS = { confirm: [...CARRY.confirm, "without-migration:m"] };

/** Release 1 is from before the migration, and release 2 has brought it. */
async function migrated() {
  const app = await liveBookings();
  await app.redeploy(HUNDREDFOLD, CARRY);
  return { ...app, serve: (release: number) => app.call("POST", `/releases/${release}/rollback`, BOTH_WAYS) };
}

it("migrates what a fix to the old release adds, whenever that serves", async () => {
  const { redeploy, serve, add, column } = await migrated();
  await serve(1);
  await redeploy({ ...EUROS, "client/index.tsx": "export const App = () => <p>Fixed</p>;" });
  await add({ name: "Cy", euros: 3 });
  await serve(1);
  await serve(3);
  await serve(2);
  expect(await column("euros")).toEqual([1200, 50, 300]);
  await serve(3);
  await add({ name: "Di", euros: 4 });
  await serve(2);
  expect(await column("euros")).toEqual([1200, 50, 300, 400]);
});

it("takes a deploy of the very files from before for a rollback", async () => {
  const { redeploy, add, column } = await migrated();
  await redeploy(EUROS, BOTH_WAYS);
  await add({ name: "Cy", euros: 3 });
  await redeploy(HUNDREDFOLD, CARRY);
  expect(await column("euros")).toEqual([1200, 50, 300]);
});

it("still migrates what the old release added, after a release that has only tidied the migration away", async () => {
  const { redeploy, serve, add, column } = await migrated();
  await redeploy({ ...EUROS, "client/index.tsx": "export const App = () => <p>Tidy</p>;" }, BOTH_WAYS);
  await serve(1);
  await add({ name: "Cy", euros: 3 });
  await serve(3);
  await add({ name: "Di", euros: 400 });
  await serve(2);
  expect(await column("euros")).toEqual([1200, 50, 300, 400]);
});

it("migrates what the old release adds to migrated rows from a backup or a file", async () => {
  const { call, put, serve, add, column } = await migrated();
  const file = await call("GET", "/data");
  const { backup } = await serve(1);
  for (const replace of [() => call("POST", `/backups/${backup}/restore`), () => put(file)]) {
    await replace();
    await add({ name: "Cy", euros: 3 });
    await serve(2);
    expect(await column("euros")).toEqual([1200, 50, 300]);
    await serve(1);
  }
  await call("POST", "/backups/2/restore");
  await put(file, "?confirm=unknown-migration:m");
  await add({ name: "Di", euros: 4 });
  await serve(2);
  expect(await column("euros")).toEqual([1200, 50, 400]);
});

it("exports what a migration has set, while the old release hides that", async () => {
  const { redeploy, call, put, add, column } = await liveBookings();
  await redeploy(CENTS, CARRY);
  await call("POST", "/releases/1/rollback", { confirm: ["without-migration:inCents", "drop:bookings.cents"] });
  await add({ name: "Cy", euros: 3 });
  const file = await call("GET", "/data");
  await put(file);
  await call("POST", "/releases/2/rollback", { confirm: [...CARRY.confirm, "drop:bookings.euros"] });
  expect(await column("cents")).toEqual([1200, 50, 300]);
  await put(file);
  expect(await column("cents")).toEqual([1200, 50, 300]);
});

it("tells the rows that the old release added from the others, whatever their dates", async () => {
  const { project, put, serve, column } = await migrated();
  await put({ migrations: ["m"], tables: { bookings: [{ ...BOOKED[0], createdAt: "2999-01-01T00:00:00Z" }] } });
  await serve(1);
  await evictDurableObject(env.APP_HOSTS.getByName(`live:${project.id}`));
  const body = "name,euros,createdAt\nCy,3,2001-01-01T00:00:00Z";
  const added = await owner.request(`${project.path}/apps/live/csv/bookings`, { method: "POST", body });
  expect(await added.json()).toMatchObject({ added: 1 });
  await serve(2);
  expect(await column("euros")).toEqual([12, 300]);
});

it("migrates a file's hidden table that the schema declares again", async () => {
  const { redeploy, call, put, column } = await liveBookings();
  const without = EUROS["server/index.ts"].replace("{ bookings: table", "{ others: table");
  await redeploy({ "server/index.ts": without }, { force: true, confirm: ["drop:bookings"] });
  const file = await call("GET", "/data?format=2");
  await redeploy(bookings("name: string(), cents: number()", [IN_CENTS], { tables: "others: table({})" }), CARRY);
  expect((await put(file)).migrated).toEqual(["inCents"]);
  expect(await column("cents")).toEqual([1200, 50]);
});

it("runs on a row each migration that its release lacked, through an edit and an export", async () => {
  const { project, redeploy, call, add, column } = await migrated();
  const plusOne = 'n: migration("bookings", (old) => ({ euros: old.euros + 1 }))';
  await redeploy(bookings("name: string(), euros: number()", [TIMES_100, plusOne]), CARRY);
  const confirm = [...BOTH_WAYS.confirm, "without-migration:n"];
  const serve = (release: number) => call("POST", `/releases/${release}/rollback`, { confirm });
  await serve(1);
  const { id } = await (await add({ name: "Cy", euros: 3 })).json();
  await owner.json("PATCH", `${project.path}/apps/live/tables/bookings/${id}`, { values: { euros: 4 } });
  await serve(2);
  await add({ name: "Di", euros: 500 });
  await call("PUT", "/data", await call("GET", "/data?format=2"));
  await serve(3);
  expect(await column("euros")).toEqual([1201, 51, 401, 501]);
  expect(JSON.stringify(await call("GET", "/data?format=2"))).not.toMatch(/owed/i);
});
