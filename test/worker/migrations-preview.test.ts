import { expect, it } from "vitest";
import { bookings, CENTS, EUROS } from "../support/bookings.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { previewOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

async function withRow() {
  const { project, url } = await previewOf(EUROS);
  const add = (row: object) => anonymous(`${url}add`, { method: "POST", body: JSON.stringify(row) });
  await add({ name: "Ada", euros: 12 });
  return {
    project,
    add,
    async build(files: Record<string, string>) {
      await project.write(files);
      return owner.json("POST", `${project.path}/commands/build`);
    },
    column: async (field: string) =>
      JSON.parse(await project.run("db bookings --json"))
        .rows.map((row) => row[field])
        .reverse(),
  };
}

const scaled = (name: string, factor: string) =>
  bookings("name: string(), euros: number()", [
    `${name}: migration("bookings", (old) => ({ euros: old.euros * ${factor} }))`,
  ]);

it("runs an edited migration again on the rows as they were, and undoes one that is taken back", async () => {
  const { build, add, column } = await withRow();
  await build(scaled("m", "10"));
  await add({ name: "Bo", euros: 5 });
  expect(await column("euros")).toEqual([120, 5]);
  await build(scaled("m", "100"));
  expect(await column("euros")).toEqual([1200, 5]);

  const failed = await build(scaled("m", "old.rate"));
  expect(failed).toMatchObject({
    ok: false,
    code: "build_failed",
    diagnostics: [{ path: "server/index.ts", line: 4 }],
  });
  expect(failed.text).toMatch(
    /The migration m failed on the row \S+ of bookings.*no rate\nThe build failed. Preview is unchanged/,
  );
  await build(scaled("renamed", "100"));
  expect(await column("euros")).toEqual([1200, 5]);
  await build(EUROS);
  expect(await column("euros")).toEqual([12, 5]);
  await build(scaled("renamed", "100"));
  expect(await column("euros")).toEqual([1200, 5]);
});

it("restores a version's rows with the migrations that they had", async () => {
  const { project, build, add, column } = await withRow();
  const save = async () => (await owner.json("POST", `${project.path}/versions`, {})).id;
  const restore = (id: string, data: boolean) => owner.json("POST", `${project.path}/versions/${id}/restore`, { data });
  const old = await save();
  await build(CENTS);
  expect(await project.run("lint")).toBe("No problems found.\n");
  await add({ name: "Bo", cents: 5 });
  const migrated = await save();

  await restore(old, true);
  expect(await column("euros")).toEqual([12]);
  await restore(migrated, false);
  expect(await column("cents")).toEqual([1200]);
  await restore(migrated, true);
  expect(await column("cents")).toEqual([1200, 5]);
  await restore(old, false);
  await restore(migrated, false);
  expect(await column("cents")).toEqual([1200, 5]);
  for (const id of [migrated, old, migrated])
    await owner.json("POST", `${project.path}/versions/${id}/preview`, { data: id === old });
});

it("tells a lakebed/* app where migrations are, and ignores a stray key there", async () => {
  const project = await owner.createProject({ files: capsuleFiles("migrations: { stray: 1 }") });
  await project.run("build");
  await project.write(
    capsuleFiles('migrations: { m: migration("t", () => null) }', {}, 'import { migration } from "lakebed/server";'),
  );
  expect((await project.exec("build")).stdout).toContain('no export named "migration". Only capsule/server has it');
});
