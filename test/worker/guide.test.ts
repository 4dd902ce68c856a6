import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

it.each([
  ["builtin", "capsule"],
  ["lakebed", "lakebed"],
])("has for the target %s a guide to %s/*, whose examples make an app that passes", async (target, dialect) => {
  const project = await owner.createProject({ files: {} });
  await owner.json("PUT", `${project.path}/target`, { target });
  const guide = await project.run("cat /docs/*.md");
  const samples = [...guide.matchAll(/^```(?:tsx?|css) (\S+)\n([\s\S]*?)^```/gm)];
  expect(samples).toHaveLength(guide.match(/^```/gm).length / 2);
  await project.write(Object.fromEntries(samples.map(([, path, code]) => [path, code])));
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("build && tests && browse")).toMatch(/2 passed, 0 failed.*Sign in with Google/s);

  const index = await project.run("cat /docs/README.md");
  expect(index).toContain(`now imports \`${dialect}/*\``);
  const listed = [...index.matchAll(/`(\w+\.(?:md|d\.ts))`/g)].map(([, name]) => name);
  expect((await project.run("ls /docs")).trim().split("\n").sort()).toEqual(["README.md", ...listed].sort());

  const types = await project.run("cat /docs/*.d.ts");
  expect(types).toMatch(/interface UploadedObject \{\s+key: string/);
  expect(types.includes("appUrl")).toBe(dialect === "capsule");
  expect(types).not.toMatch(/__connect|__run|#private|Watchable|AppPlatform|PageStep|from "\./);
});

it("states the limits that the runtime holds to, and the server's globals", async () => {
  const project = await owner.createProject();
  const limits = await project.run("cat /docs/limits.md");
  // A name that the template does not know would leave a gap.
  expect(limits).not.toMatch(/\S {2}| [.,]/);
  const valueBytes = Number(/A value holds ([\d,]+) bytes/.exec(limits)[1].replaceAll(",", ""));
  const seed = (bytes: number) =>
    capsuleFiles(`schema: { t: table({ a: string() }) },
      mutations: { seed: mutation((ctx) => ctx.db.t.insert({ a: "a".repeat(${bytes}) })) }`);
  await project.write(seed(valueBytes));
  await project.run("build");
  await project.write(seed(valueBytes + 1));
  expect((await project.exec("build")).stdout).toContain("too long");
  expect(await project.run("cat /docs/globals.md")).toMatch(/`structuredClone`.*- `Intl`: `NumberFormat`/s);
});
