import assert from "node:assert/strict";
import { npmRegistry } from "../../../src/cli/npm-registry.ts";
import { capsuleOf, inCapsuleDialect } from "../capsules.ts";
import { addTenPackages } from "../packages.ts";
import { GUEST_BUDGET_MS, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const settings = async () => ({ NPM_REGISTRY: (await npmRegistry()) ?? "" });

const LARGE = "lucide-react three date-fns recharts";
const LARGER = "react-icons @tabler/icons-react @phosphor-icons/react highlight.js katex d3 jspdf luxon";

export const scenarios: Scenario[] = [
  {
    name: (scale) => `Install ${scale === 1 ? "four" : "twelve"} large packages`,
    maxWaitMs: SHORT_WAIT_MS,
    settings,
    async prepare(rig, scale) {
      const project = await rig.projectOf(capsuleOf(5, "installing"));
      return async () => {
        assert.match(await project.run(`npm install ${LARGE} ${scale === 1 ? "" : LARGER}`), /three@/);
        return undefined;
      };
    },
  },
  {
    name: (scale) =>
      `Install, \`lint\` and \`build\` ten packages in ${scale === 1 ? "a project" : `${scale} projects at once`}`,
    maxWaitMs: GUEST_BUDGET_MS,
    settings,
    async prepare(rig, scale) {
      const projects = await Array.fromAsync({ length: scale }, () => rig.projectOf(inCapsuleDialect(capsuleOf(5))));
      return async () => {
        await Promise.all(projects.map(addTenPackages));
        return undefined;
      };
    },
  },
];
