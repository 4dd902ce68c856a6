import { capsuleFiles } from "../../test/support/capsules.ts";
import { ENDLESS, endlessActions } from "../../test/support/runaways.ts";
import { cpuMs } from "./measure.ts";
import { startRig } from "./rig.ts";
import { connect } from "./socket.ts";

/** How long each kind of endless work runs on a budget of 2 s, when only what is counted can stop it. */
export async function fuel(): Promise<void> {
  const rig = await startRig({ frozenClock: true });
  try {
    const project = await rig.projectOf(capsuleFiles(endlessActions()));
    await project.run("build");
    const visitor = await connect(rig.origin + (await project.detail()).previewUrl);
    console.log("\n| Endless work | CPU ms until it is stopped |\n| --- | --- |");
    for (const name of Object.keys(ENDLESS)) {
      const before = cpuMs();
      const { error } = await visitor.ask({ op: "action.run", name });
      console.log(`| ${name} | ${error?.includes("computed for more") ? Math.round(cpuMs() - before) : error} |`);
    }
    visitor.close();
  } finally {
    await rig.stop();
  }
}
