import { capsuleFiles, movedUp } from "../../../test/support/capsules.ts";
import type { Rig } from "../rig.ts";
import { GUEST_BUDGET_MS, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const CRAWLERS = 20;

const CLIENT = `import { useLocation } from "capsule/client";
export function App() {
  const { pathname } = useLocation();
  while (pathname.startsWith("/endless/"));
  return <ul>{Array.from({ length: 200 }, (_, row) => <li>Row {row} of {pathname}</li>)}</ul>;
}`;

/** Gives a function that asks for that many different pages under a path, and counts those that were rendered. */
async function crawlerOf(rig: Rig) {
  const project = await rig.projectOf(movedUp(capsuleFiles("", { "client/index.tsx": CLIENT })));
  const { url } = JSON.parse(await project.run("deploy --force --json"));
  return async (folder: string, pages: number): Promise<number> => {
    let [asked, rendered] = [0, 0];
    async function crawl(): Promise<void> {
      while (asked < pages) {
        const response = await fetch(`${url}${folder}/${asked++}?utm_source=${asked}`);
        if (!response.ok) throw new Error(`A page answered ${response.status}`);
        if ((await response.text()).includes("Row 199")) rendered++;
      }
    }
    await Promise.all(Array.from({ length: CRAWLERS }, crawl));
    return rendered;
  };
}

const crawled: Scenario = {
  name: (scale) => `A crawler asks for ${300 * scale} different pages`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const crawl = await crawlerOf(rig);
    return async () => `${await crawl("rows", 300 * scale)} were rendered`;
  },
};

const endless: Scenario = {
  name: (scale) => `A crawler asks for ${10 * scale} pages that never finish rendering`,
  maxWaitMs: GUEST_BUDGET_MS,
  async prepare(rig, scale) {
    const crawl = await crawlerOf(rig);
    return async () => void (await crawl("endless", 10 * scale));
  },
};

export const scenarios = [crawled, endless];
