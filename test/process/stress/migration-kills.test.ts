import * as fc from "fast-check";
import { expect, it } from "vitest";
import { startBuilder } from "../../support/agent.ts";
import { bookings } from "../../support/bookings.ts";
import { seed, sized } from "./size.ts";

const KILLS = sized(2, 12);
const ROWS = 3000;
const FIELDS = "name: string(), amount: number()";
const CONFIRM = { confirm: ["migrate:bookings.amount"] };

/** It works in place, so a row shows how often it has run: 1 is never, 100 is once. Each release writes its own shape. */
const release = (migrations: string[], amount: number) => {
  const files = bookings(FIELDS, migrations);
  files["server/index.ts"] = files["server/index.ts"].replace(
    "await request.json()",
    `{ name: await request.text(), amount: ${amount} }`,
  );
  return files;
};

const { product, owner } = await startBuilder();
const project = await owner.createProject({ files: release([], 1) });
const { url } = JSON.parse(await project.run("deploy --json"));
await project.write(release(['inCents: migration("bookings", (old) => ({ amount: old.amount * 100 }))'], 100));
await project.run("deploy");
const call = (method: string, route: string, body?: unknown) =>
  owner.json(method, `${project.path}/live${route}`, body);
const rows = Array.from({ length: ROWS }, (_, n) => ({ name: `Old ${n}`, amount: 1 }));

// The first kill comes early. The others may come after the switch.
const counts = [2, ...(await fc.sample(fc.noBias(fc.integer({ min: 3, max: 60 })), { seed, numRuns: KILLS - 1 }))];

it.each(counts)("leaves rows all old or all migrated, after a kill %i writes into a migration", async (count) => {
  await call("POST", "/releases/1/rollback", { confirm: ["without-migration:inCents"] });
  await call("PUT", "/data", { format: 1, tables: { bookings: rows } });
  const names = rows.map(({ name }) => name);
  async function write(): Promise<void> {
    const name = `New ${names.length}`;
    expect((await fetch(`${url}add`, { method: "POST", body: name })).ok).toBe(true);
    names.push(name);
  }
  async function expectWhole(): Promise<boolean> {
    const { migrations, tables } = await call("GET", "/data");
    const isMigrated = (await call("GET", "/releases")).releases.find(({ current }) => current).id === 2;
    expect(migrations?.length ?? 0).toBe(isMigrated ? 1 : 0);
    expect(tables.bookings.map(({ name }) => name).sort()).toEqual(names.toSorted());
    expect(new Set(tables.bookings.map(({ amount }) => amount))).toEqual(new Set([isMigrated ? 100 : 1]));
    return isMigrated;
  }

  const migrating = call("POST", "/releases/2/rollback", CONFIRM).catch(() => {});
  for (let n = 0; n < count; n++) await write();
  await product.crashAndRestart({}, () => migrating);
  await write();
  await expectWhole();
  await call("POST", "/releases/2/rollback", CONFIRM);
  expect(await expectWhole()).toBe(true);
});
