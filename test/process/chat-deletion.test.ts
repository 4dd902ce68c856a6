import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, it } from "vitest";
import { NOTES, startBuilder, until } from "../support/agent.ts";
import { swatch } from "../support/pictures.ts";
import { bash, FOREVER } from "../support/scripted-model.ts";

const { model, product, owner, newProject } = await startBuilder();

const picture = (mark: string) => Buffer.concat([swatch(0), Buffer.from(mark)]);

/** While the product is down. */
function inEachDatabase<T>(work: (database: DatabaseSync, tables: string[]) => T[]): T[] {
  const files = readdirSync(product.dataDir, { recursive: true, encoding: "utf8" });
  return files
    .filter((name) => name.endsWith(".sqlite"))
    .flatMap((name) => {
      using database = new DatabaseSync(join(product.dataDir, name), { readBigInts: true });
      const tables = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all();
      return work(
        database,
        tables.map(({ name }) => String(name)),
      );
    });
}

const tablesWith = (text: string) =>
  inEachDatabase((database, tables) =>
    tables.filter((table) =>
      database
        .prepare(`SELECT * FROM "${table}"`)
        .all()
        .flatMap(Object.values)
        .some((value) => Buffer.from(value instanceof Uint8Array ? value : String(value)).includes(text)),
    ),
  );

it("a deleted chat leaves no row with its words or its own pictures, nor does one that 0.1.0 deleted", async () => {
  const project = await newProject(NOTES);
  const attach = async (mark: string): Promise<string> =>
    (await (await owner.request(`${project.path}/attachments`, { method: "POST", body: picture(mark) })).json()).id;
  const [own, shared, saved] = [await attach("own-picture"), await attach("shared-picture"), await attach("saved")];
  const [doomed, old] = [await project.call("POST", "/chats", {}), await project.call("POST", "/chats", {})];

  model.always(() => ({ text: "Yes." }));
  await project.ask("kept-words", { attachments: [shared] });
  await project.ask("old-words", { chatId: old.id });
  await project.run(`images save ${saved} logo`);
  const version = await project.call("POST", "/versions", {});
  await project.run("rm -r assets");
  model.play({ text: "doomed-reply", calls: [bash("echo doomed-output")] }, { text: "doomed-half", pause: FOREVER });
  await project.send("doomed-words", { chatId: doomed.id, attachments: [own, shared, saved] });
  await project.send("doomed-queued", { chatId: doomed.id });
  await until(async () => expect((await project.page(doomed.id)).items.at(-1)).toMatchObject({ text: "doomed-half" }));
  await project.call("DELETE", `/chats/${doomed.id}`);

  model.always(() => ({ text: "Yes." }));
  expect(await project.ask("Next")).toMatchObject({ status: "done" });
  await product.crashAndRestart({}, async () => {
    expect([tablesWith("doomed-"), tablesWith("own-picture")]).toEqual([[], []]);
    expect(tablesWith("shared-picture")).toEqual(["blob_chunks"]);
    inEachDatabase((database, tables) => {
      if (tables.includes("chats"))
        database.exec(`DELETE FROM chats WHERE id = '${old.id}'; DELETE FROM runs WHERE chat_id = '${old.id}'`);
      return [];
    });
    expect(tablesWith("old-words")).toContain("pi_entries");
  });

  expect(await project.ask("Last")).toMatchObject({ status: "done" });
  expect(model.requests.at(-1).messages[0].text).toContain("kept-words");
  await project.call("POST", `/versions/${version.id}/restore`, {});
  expect(await project.run("tail -c 5 assets/logo.png")).toBe("saved");
  await product.crashAndRestart({}, async () => expect(tablesWith("old-words")).toEqual([]));
});
