import assert from "node:assert/strict";
import { RUNAWAY_TYPES } from "../../../test/support/runaway-types.ts";
import { capsuleOf, largeCapsuleOf } from "../capsules.ts";
import { GUEST_BUDGET_MS, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const LINES = 2000;
const CLEAN = "No problems found.\n";
const counted = (count: number) => count.toLocaleString("en");

const runaways = (name: Scenario["name"], kindsAt: (scale: number) => string[][]): Scenario => ({
  name,
  maxWaitMs: GUEST_BUDGET_MS,
  async prepare(rig, scale) {
    const project = await rig.projectOf(capsuleOf(5, "runaway"));
    return async () => {
      for (const lines of kindsAt(scale)) {
        await project.write({ "shared/runaway.ts": lines.join("\n") });
        assert.match(await project.run("lint"), /^shared\/runaway.ts:2:\d+: .*than the type checker has/m);
      }
      assert.equal(await project.run("rm shared/runaway.ts && lint"), CLEAN);
      return undefined;
    };
  },
});

const { "a permutation type": PERMUTATION, ...OTHERS } = RUNAWAY_TYPES;
const usesOf = ([type = "", use = ""]: string[], count: number) => [
  type,
  ...Array.from({ length: count }, (_, n) => use.replace("order", `order${n}`)),
];

const large = (command: string, maxWaitMs: number): Scenario => ({
  name: (scale) => `A first \`${command}\` of ${counted(LINES * scale)} lines`,
  maxWaitMs,
  async prepare(rig, scale) {
    const project = await rig.projectOf(largeCapsuleOf(LINES * scale));
    return async () => {
      const output = await project.run(command);
      if (command === "lint") assert.equal(output, CLEAN);
      return undefined;
    };
  },
});

export const scenarios: Scenario[] = [
  runaways(
    (scale) => `\`lint\` of a permutation type, used ${scale === 1 ? "once" : `${scale} times`}`,
    (scale) => [usesOf(PERMUTATION, scale)],
  ),
  runaways(
    (scale) => `\`lint\` of ${scale === 1 ? "another runaway type" : "eight other runaway types"}`,
    (scale) => Object.values(OTHERS).slice(0, scale),
  ),
  large("lint", GUEST_BUDGET_MS),
  large("build", SHORT_WAIT_MS),
  {
    name: (scale) => `${2 * scale} projects of 15 files \`lint\` at once`,
    maxWaitMs: GUEST_BUDGET_MS,
    async prepare(rig, scale) {
      const projects = await Array.fromAsync({ length: 2 * scale }, (_, n) =>
        rig.projectOf(capsuleOf(15, `at once ${n}`)),
      );
      return async () => {
        for (const output of await Promise.all(projects.map((project) => project.run("lint"))))
          assert.equal(output, CLEAN);
        return undefined;
      };
    },
  },
];
