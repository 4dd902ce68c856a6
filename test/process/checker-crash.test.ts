import { expect, it } from "vitest";
import { todoFiles } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";

/** Within the budget, which grows with the source. */
const DATA = `export const numbers = [${"[1],".repeat(240_000)}];`;

it("stops checking files that exhaust the isolate, until they change", { tags: ["slow"] }, async ({
  onTestFinished,
}) => {
  // Production's memory limit, which local workerd otherwise lacks.
  const product = await startProduct({ MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=128" });
  onTestFinished(product.stop);
  const files = Object.fromEntries(Array.from("abcd", (name) => [`shared/huge/${name}.ts`, DATA]));
  const project = await product.owner.createProject({ files: todoFiles(files) });

  for (let crashes = 0; crashes < 2; crashes++) {
    await expect(project.exec("lint")).rejects.toThrow();
    await product.crashAndRestart();
  }
  expect(await project.run("lint")).toMatch(/These files crashed the type checker.*Types are unchecked/s);
  expect(await project.run("deploy")).toMatch(/^Types are unchecked.*Deployed: /s);
  expect(await project.read("shared/huge/a.ts")).toBe(DATA);
  expect(await project.run("rm -r shared/huge && lint")).toBe("No problems found.\n");
});
