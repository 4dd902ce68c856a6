import { expect, it } from "vitest";
import { richFiles } from "../support/rich-capsules.ts";
import { previewOf } from "../support/socket.ts";

const some = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

const filesWith = ({ searches = 4, choices = 500 }) =>
  richFiles(
    `schema: { t: table({ text: string(), ${some(9, (n) => `f${n}: oneOf(...CHOICES).default("c0")`)} })${some(searches, (n) => `.search("s${n}", ["text"])`).join("")} },
    queries: { find: query(async (ctx, words, equal) => (await ctx.db.t.search("s0", words, equal).paginate({ cursor: null, numItems: 1 })).page.length) },
    mutations: { add: mutation(async (ctx, text) => void (await ctx.db.t.insert({ text }))) }`,
    {
      "tests/t.test.ts": `import { expect, it } from "capsule/testing";
      it("searches", async () => {
        await __testCtx.db.t.insertMany([{ text: "Olá" }]);
        expect(await __testCtx.db.t.search("s0", "ola").filter(Boolean).groups({ by: "f0" })).toEqual([{ key: "c0", count: 1, sum: 0 }]);
      });`,
    },
    `const CHOICES = Array.from({ length: ${choices} }, (_, n) => "c" + n);`,
  );

it("holds to the limits of searches and choices, on both sides", async () => {
  const { project, socket } = await previewOf(filesWith({}));
  expect(await project.run("tests")).toContain("1 passed");
  const words = some(5001, (n) => `w${n}x`);
  await socket.mutation("add", words.join(" "));
  const find = (sought: string[], fields = 0) =>
    socket.query("find", sought.join(" "), Object.fromEntries(some(fields, (n) => [`f${n}`, "c0"])));
  expect([await find(["w4999x"]), await find(["w5000x"])]).toEqual([1, 0]);
  expect([await find([...words.slice(0, 11), "no"]), await find([...words.slice(0, 12), "no"], 8)]).toEqual([0, 1]);
  await expect(find(["w1x"], 9)).rejects.toThrow("at most 8 fields");

  await project.write(filesWith({ searches: 5 }));
  await expect(project.run("build")).rejects.toThrow("at most 4 searches");
  await project.write(filesWith({ choices: 501 }));
  await expect(project.run("build")).rejects.toThrow("at most 500 choices");
});
