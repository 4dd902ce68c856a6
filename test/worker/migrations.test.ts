import { describe, expect, it } from "vitest";
import { bookings, CENTS, IN_CENTS } from "../support/bookings.ts";
import { BOOKED, CARRY, liveBookings } from "../support/live-bookings.ts";
import { connect, type Socket } from "../support/socket.ts";

const idsOf = ({ confirmations }) => confirmations.map(({ id }) => id);

describe("a deploy", () => {
  it("shows rows before and after, migrates them once, and keeps a backup", async () => {
    const { redeploy, call, column, project } = await liveBookings();
    const before = await call("GET", "/data?format=2");
    const asked = await redeploy(CENTS);
    expect(asked.confirmations).toEqual([
      {
        id: expect.stringMatching(/^migrate:bookings.euros:\w{8}$/),
        message: expect.stringContaining("inCents carries bookings.euros over into cents, in 2 live rows"),
      },
    ]);
    const fields = [
      { name: "euros", before: "12" },
      { name: "cents", after: "1200" },
    ];
    expect(asked.migrations).toMatchObject([{ name: "inCents", rows: 2, samples: [{ id: "a", fields }, { id: "b" }] }]);
    expect(await call("GET", "/data?format=2")).toEqual(before);

    const printed = await project.run("deploy --confirm migrate:bookings.euros");
    expect(printed).toContain(
      "The migration inCents changed 2 rows of bookings.\nThe data from before this deploy is kept as backup 2.",
    );
    expect(await column("cents")).toEqual([1200, 50]);
    expect(await column("updatedAt")).toEqual(before.tables.bookings.map(({ updatedAt }) => updatedAt));
    expect(await call("GET", "/backups/2?format=2")).toEqual(before);
    expect((await redeploy(CENTS)).migrations).toBeUndefined();
  });

  it("asks again if the migration was edited after a person saw its rows", async () => {
    const { redeploy, column } = await liveBookings();
    const confirm = idsOf(await redeploy(CENTS));
    const edited = await redeploy(bookings("name: string(), cents: number()", [IN_CENTS.replace("100", "7")]), {
      confirm,
    });
    expect(edited.code).toBe("unconfirmed");
    expect((await redeploy(CENTS, { confirm })).ok).toBe(true);
    expect(await column("cents")).toEqual([1200, 50]);
  });

  it("runs a chain in order, through fields that no schema has, with the old defaults", async () => {
    const { redeploy, column, call } = await liveBookings();
    await redeploy(bookings('name: string(), euros: number(), unit: string().default("EUR")'));
    const chain = bookings("name: string(), euros: number(), unit: string(), label: string()", [
      'one: migration("bookings", (old) => ({ words: old.name.split(" ").length, unit: old.unit }))',
      'two: migration("bookings", async (old) => ({ ...old, label: [old.words, old.euros, old.unit].join() }))',
    ]);
    // It takes nothing away, so it does not ask.
    expect(await redeploy(chain)).toMatchObject({ ok: true, backup: 2, migrations: [{ rows: 2 }, { rows: 2 }] });
    expect(await column("label")).toEqual(["2,12,EUR", "1,0.5,EUR"]);
    expect((await call("GET", "/data")).migrations.map(({ name }) => name)).toEqual(["one", "two"]);
  });

  it("judges risks on the migrated rows, and changes nothing when a migration fails", async () => {
    const { redeploy, call } = await liveBookings();
    const before = await call("GET", "/data?format=2");
    const withChange = (change: string, indexes = "") =>
      redeploy(bookings("name: string(), cents: number()", [`m: migration("bookings", ${change})`], { indexes }), {
        force: true,
      });
    const partial = await withChange('(old) => (old.name === "Bo" ? undefined : { cents: old.euros, name: "A" })');
    expect(idsOf(partial).sort()).toEqual([
      "drop:bookings.euros",
      expect.stringContaining("migrate:bookings.euros:"),
      expect.stringContaining("migrate:bookings.name:"),
      "require:bookings.cents",
    ]);
    for (const { message } of partial.confirmations) expect(message).toContain("1 live row");

    const onBo = (patch: string) => `(old) => old.name !== "Bo" ? { cents: 1 } :\n${patch}`;
    for (const [change, line, cause] of [
      [onBo("old.nothing.here"), 5, "This row has no nothing"],
      [onBo("{ cents: old.dollars * 100 }"), 4, "It gave cents NaN, which cannot be stored. This row has no dollars"],
      [onBo('{ cents: "1" }'), 4, "bookings.cents must be a number, not a string"],
      [onBo("{ cent: 1 }"), 4, 'bookings has no field "cent"'],
      [onBo('{ id: "c" }'), 4, "bookings.id is set by the database"],
      [onBo('{ name: "x".repeat(3000) }'), 4, "index bookings.by_name"],
      [onBo("[1]"), 4, "It must return the fields to set"],
      [onBo("void (old.cents = 1)"), 5, "The old row cannot be changed"],
      [onBo('fetch("https://example.com/")'), "\\d", "A migration cannot fetch"],
    ] as const) {
      const { ok, text } = await withChange(change, '.index("by_name", ["name"])');
      expect([ok, text]).toEqual([false, expect.stringContaining(cause)]);
      expect(text).toMatch(
        new RegExp(`^server/index.ts:${line}:\\d+: The migration m failed on the row b of bookings`),
      );
    }
    expect(await call("GET", "/data?format=2")).toEqual(before);
    expect((await call("GET", "/backups")).backups).toHaveLength(1);
  });

  it("fills lists and objects, and holds the migrated rows to a unique index", async () => {
    const { redeploy, column } = await liveBookings();
    const fields =
      'name: list(string()), euros: number(), size: oneOf("small", "large"), at: object({ city: string().default("Porto") })';
    const withSize = (size: string) =>
      bookings(fields, [`m: migration("bookings", (old) => ({ name: old.name.split(" "), size: ${size}, at: {} }))`], {
        indexes: '.unique("one_each", ["size"])',
      });
    expect((await redeploy(withSize('"huge"'))).text).toMatch(
      /m failed on the row a of bookings: bookings.size must be/,
    );
    expect(await redeploy(withSize('"small"'))).toMatchObject({
      code: "conflict",
      text: expect.stringContaining("one_each"),
    });
    const sound = withSize('old.euros > 1 ? "large" : "small"');
    expect((await redeploy(sound, { confirm: ["migrate:bookings.name"] })).ok).toBe(true);
    expect(await column("name")).toEqual([["Ada", "Lovelace"], ["Bo"]]);
    expect(await column("at")).toEqual([{ city: "Porto" }, { city: "Porto" }]);
  });

  it("names the row on which a migration never ends", { tags: ["slow"] }, async () => {
    const { redeploy } = await liveBookings();
    const endless = 'm: migration("bookings", (old) => { while (old.id === "b"); return null; })';
    expect((await redeploy(bookings("name: string(), euros: number()", [endless]))).text).toContain(
      "m failed on the row b",
    );
  });

  it("leaves seeded rows alone, and knows a migration that is renamed, edited, moved or removed", async () => {
    const double = (name: string, factor = 2) =>
      `${name}: migration("bookings", (old) => ({ cents: old.cents * ${factor} }))`;
    const seed = 'mutations: { seed: mutation((ctx) => ctx.db.bookings.insert({ name: "Seed", cents: 7 })) }';
    const files = (...migrations: string[]) => bookings("name: string(), cents: number()", migrations, { more: seed });
    const { redeploy, column, put, refused } = await liveBookings(files(IN_CENTS, double("twice")), []);
    expect((await redeploy(files(IN_CENTS, double("doubled")))).text).toContain("doubled has already run as twice");
    expect((await redeploy(files(IN_CENTS, double("doubled", 3)))).text).toContain("doubled was edited after it ran");
    expect((await redeploy(files(double("doubled", 3), IN_CENTS))).text).toContain(
      "doubled is listed before inCents, which ran first",
    );
    expect((await redeploy(files(IN_CENTS, double("early"), double("doubled", 3)))).text).toContain(
      "doubled, which has already run",
    );
    expect((await redeploy(files(IN_CENTS, double("other", 5)))).text).toContain("If other is the same migration");
    expect(idsOf(await redeploy(files(IN_CENTS)))).toEqual(["without-migration:doubled"]);
    expect((await redeploy(files(IN_CENTS), { confirm: ["without-migration:doubled"] })).ok).toBe(true);
    expect((await redeploy({ "client/index.tsx": "export const App = () => <p>Again</p>;" })).ok).toBe(true);
    expect(await column("cents")).toEqual([7]);

    const file = { format: 1, tables: { bookings: BOOKED } };
    expect(idsOf(await refused("PUT", "/data", file))).toEqual(["skip-migration:doubled"]);
    await put(file, "?confirm=skip-migration:doubled");
    expect((await redeploy(files(IN_CENTS, double("doubled", 3)))).ok).toBe(true);
    expect(await column("cents")).toEqual([1200, 50]);

    const gone = await redeploy(files('lost: migration("gone", () => null)'));
    expect(gone.text).toMatch(/server\/index.ts:4:5: migrations.lost: The schema has no table "gone"/);
  });

  it("keeps and migrates what the old release writes meanwhile, up to the switch", async () => {
    const rows = Array.from({ length: 3000 }, (_, n) => ({ name: `Old ${n}`, euros: 1 }));
    const more = (amount: number) =>
      `mutations: { book: mutation(async (ctx, name: string) => {
        await new Promise((done) => setTimeout(() => done(0), 20));
        await ctx.db.bookings.insert({ name, euros: ${amount} });
      }) }`;
    const { redeploy, column, url } = await liveBookings(
      bookings("name: string(), euros: number()", [], { more: more(1) }),
      rows,
    );
    const inPlace = 'm: migration("bookings", (old) => ({ euros: old.euros * 100 }))';
    let [isOver, written] = [false, 0];
    const deployed = redeploy(
      bookings("name: string(), euros: number()", [inPlace], { more: more(100) }),
      CARRY,
    ).finally(() => (isOver = true));
    // Each write holds the turn for a while, so some are always waiting behind the switch.
    async function keepWriting(writer: Socket) {
      while (!isOver) {
        await writer.mutation("book", `New ${written++}`);
      }
    }
    await Promise.all([1, 2, 3].map(async () => keepWriting(await connect(url))));
    expect((await deployed).ok).toBe(true);
    expect(await column("euros")).toEqual(Array(rows.length + written).fill(100));
  });

  it("lets no action of the old release write after the switch", async () => {
    const more = `actions: { late: action(async (ctx) => {
      while ((await ctx.db.bookings.get("a"))?.euros === 12) await new Promise((done) => setTimeout(() => done(0), 50));
      await ctx.transaction((tx) => tx.db.bookings.insert({ name: "Late", euros: 1 }));
    }) }`;
    const files = (...migrations: string[]) => bookings("name: string(), euros: number()", migrations, { more });
    const { redeploy, column, socket } = await liveBookings(files());
    const late = socket.action("late").catch(({ message }) => message);
    await redeploy(files('m: migration("bookings", (old) => ({ euros: old.euros * 100 }))'), CARRY);
    expect(await late).toContain("so it cannot write");
    expect(await column("euros")).toEqual([1200, 50]);
  });
});

describe("imports, restores and rollbacks", () => {
  it("run what a file or a backup lacks, and nothing twice", async () => {
    const { redeploy, call, put, column, refused } = await liveBookings();
    const old = await Promise.all([call("GET", "/data"), call("GET", "/data?format=2")]);
    await redeploy(CENTS, CARRY);
    const between = await call("GET", "/data?format=2");
    const withTax = 'withTax: migration("bookings", (old) => ({ total: old.cents * 2 }))';
    await redeploy(bookings("name: string(), total: number()", [IN_CENTS, withTax]), {
      confirm: ["migrate:bookings.cents"],
    });
    const now = await call("GET", "/data?format=2");
    for (const [file, migrated] of [
      ...old.map((file) => [file, ["inCents", "withTax"]]),
      [between, ["withTax"]],
      [now],
    ]) {
      expect((await put(file)).migrated).toEqual(migrated);
      expect(await call("GET", "/data?format=2")).toEqual(now);
    }
    await call("DELETE", "");
    expect((await call("POST", "/backups/2/restore")).migrated).toEqual(["inCents", "withTax"]);
    expect(await call("GET", "/data?format=2")).toEqual(now);
    expect(idsOf(await refused("PUT", "/data?ask=true", old[0]))).toEqual(["migrate:inCents", "migrate:withTax"]);

    const tables = { bookings: [{ name: "By hand", total: 5 }] };
    const failure = async (file: object) => (await refused("PUT", "/data", { format: 1, ...file })).error.message;
    expect(await failure({ tables })).toMatch(
      /inCents failed on row 1 of bookings.*put "migrations": \["inCents","withTax"\]/,
    );
    expect(await failure({ tables: {}, migrations: [] })).toContain('"migrations" must come before "tables"');
    expect(await failure({ migrations: 1, tables })).toContain('"migrations" lists the names');
    expect(await failure({ migrations: ["inCents", "withTax", "later"], tables })).toContain(
      "have had the migration later",
    );
    await put({ migrations: ["inCents", "withTax"], tables });
    expect(await column("total")).toEqual([5]);
  });

  it("ask before going back over a migration, offer its backup, and later migrate the rows made meanwhile", async () => {
    const { redeploy, call, add, column, refused } = await liveBookings();
    await redeploy(
      bookings("name: string(), euros: number()", ['m: migration("bookings", (old) => ({ euros: old.euros * 100 }))']),
      CARRY,
    );
    expect((await refused("POST", "/releases/1/rollback", {})).confirmations).toEqual([
      {
        id: "without-migration:m",
        message: expect.stringContaining("Backup 2 has the rows"),
        backup: { id: 2, release: 1 },
      },
    ]);
    await call("POST", "/releases/1/rollback", { confirm: ["without-migration:m"] });
    await add({ name: "Cy", euros: 3 });
    await call("PUT", "/data", await call("GET", "/data"));
    expect(await column("euros")).toEqual([1200, 50, 3]);
    await call("POST", "/releases/2/rollback", CARRY);
    expect(await column("euros")).toEqual([1200, 50, 300]);

    expect((await call("POST", "/backups/2/restore", { confirm: ["rollback:1"] })).release.id).toBe(1);
    expect(await column("euros")).toEqual([12, 0.5]);
    const { backup } = await call("POST", "/backups/2/restore");
    const ahead = await refused("POST", `/backups/${backup - 1}/restore`, {});
    expect(ahead.confirmations).toMatchObject([
      { id: "rollback:2", message: expect.stringContaining("have had the migration m") },
    ]);
    await call("POST", "/releases/2/rollback", CARRY);
    expect(await column("euros")).toEqual([1200, 50]);
  });
});
