import { expect, it } from "vitest";
import { todoFiles } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";

const DIGITS = "type D = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;";
const hugeType = (n: number) => `export const v${n}: \`${n}-\${Exclude<D, 0>}\${D}\${D}\${D}\${D}\` = "";`;

it("stops checking files that exhaust the isolate, until they change", { tags: ["slow"] }, async ({
  onTestFinished,
}) => {
  // Production's memory limit, which local workerd otherwise lacks.
  const product = await startProduct({ MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=128" });
  onTestFinished(product.stop);
  const huge = [DIGITS, ...Array.from({ length: 40 }, (_, n) => hugeType(n))].join("\n");
  const project = await product.owner.createProject({ files: todoFiles({ "shared/huge.ts": huge }) });

  for (let crashes = 0; crashes < 2; crashes++) {
    await expect(project.exec("lint")).rejects.toThrow();
    await product.crashAndRestart();
  }
  expect(await project.run("lint")).toMatch(/These files crashed the type checker.*Types are unchecked/s);
  expect(await project.run("deploy")).toMatch(/^Types are unchecked.*Deployed: /s);
  expect(await project.read("shared/huge.ts")).toBe(huge);
  expect(await project.run("rm shared/huge.ts && lint")).toBe("No problems found.\n");
});
