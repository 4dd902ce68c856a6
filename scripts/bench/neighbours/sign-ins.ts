import { browserAt, memberFiles } from "../../../test/support/members.ts";
import { deploy } from "../rig.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const flood: Scenario = {
  name: (scale) => `${100 * scale} wrong passwords are tried, 50 at once`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const url = await deploy(await rig.projectOf(memberFiles()));
    return async () => {
      const statuses: number[] = [];
      for (let round = 0; round < 2 * scale; round++) {
        const tries = Array.from({ length: 50 }, (_, n) => browserAt(fetch, url).signIn(`${round}.${n}@example.test`));
        statuses.push(...(await Promise.all(tries)).map(({ status }) => status));
      }
      const [hashed, refused] = [401, 503].map((wanted) => statuses.filter((status) => status === wanted).length);
      if (!hashed || hashed + (refused ?? 0) !== statuses.length) throw new Error(`Answered ${[...new Set(statuses)]}`);
      return `${hashed} hashed, ${refused} turned away`;
    };
  },
};

export const scenarios = [flood];
