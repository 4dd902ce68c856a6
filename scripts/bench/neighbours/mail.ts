import { mailFiles } from "../../../test/support/mail-app.ts";
import { deploy } from "../rig.ts";
import { connect } from "../socket.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const queued: Scenario = {
  name: (scale) => `${(scale * 1000).toLocaleString("en-US")} messages are queued, listed and discarded`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const project = await rig.projectOf(mailFiles());
    const client = await connect(await deploy(project));
    cleanUp.defer(client.close);
    const path = `${project.path}/apps/live/mail`;
    return async () => {
      for (let n = 0; n < scale; n++) await client.must({ op: "mutation.run", name: "many", args: [1000] });
      await rig.owner.json("GET", `${path}?limit=1000`);
      const { count } = await rig.owner.json("POST", `${path}/discard`, { state: "waiting" });
      if (count !== scale * 1000) throw new Error(`${count} messages were waiting`);
      return undefined;
    };
  },
};

export const scenarios = [queued];
