import { timed } from "../measure.ts";
import type { Rig } from "../rig.ts";
import { type Action, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const ROWS = 100_000;
/** The most that one import takes. */
const FILE_ROWS = 10_000;

const FILES = {
  "server/index.ts": `import { capsule, list, number, oneOf, string, table } from "capsule/server";
export default capsule({
  schema: {
    orders: table({ name: string(), note: string(), state: oneOf("open", "sent"), total: number(), tags: list(string()) })
      .index("by_state", ["state"]),
  },
});`,
  "client/index.tsx": "export const App = () => <p>Orders</p>;",
};

const NAMES = ["João", "Zoë", "Maria", "Łukasz", "Ingrid"];

function fileOf(first: number): string {
  const lineOf = (n: number) =>
    `${NAMES[n % 5]} ${(n * 7919) % ROWS};${"some words ".repeat(8)}${n};${n % 3 ? "Sent" : "Open"};1.${100 + (n % 900)},50 €;gift, post`;
  return ["Name;Note;State;Total;Tags", ...Array.from({ length: FILE_ROWS }, (_, n) => lineOf(first + n))].join("\r\n");
}

async function ordersOf(rig: Rig) {
  const project = await rig.projectOf(FILES);
  await project.run("build");
  async function ask(route: string, body?: string): Promise<Response> {
    const response = await rig.owner.request(`${project.path}/apps/preview/${route}`, {
      method: body ? "POST" : "GET",
      body,
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }
  return ask;
}

async function inSeconds(works: Record<string, () => Promise<unknown>>): Promise<string> {
  const remarks: string[] = [];
  for (const [name, work] of Object.entries(works))
    remarks.push(`${name} ${((await timed(work)) / 1000).toFixed(1)} s`);
  return remarks.join(", ");
}

async function browsing(rig: Rig, scale: number): Promise<Action> {
  const ask = await ordersOf(rig);
  const rows = ROWS * scale;
  for (let first = 0; first < rows; first += FILE_ROWS) await (await ask("csv/orders", fileOf(first))).text();
  async function page(query: string, expected: number): Promise<void> {
    const { total } = (await (await ask(`tables/orders?${query}`)).json()) as { total: number };
    if (total !== expected) throw new Error(`${query} found ${total} rows`);
  }
  return () =>
    inSeconds({
      Search: () => page("search=joao", rows / 5),
      sort: () => page("sort=name", rows),
      async export() {
        let lines = 0;
        for await (const piece of (await ask("csv/orders?sort=name")).body ?? [])
          for (let at = piece.indexOf(10); at >= 0; at = piece.indexOf(10, at + 1)) lines++;
        if (lines !== rows + 1) throw new Error(`The export has ${lines} lines`);
      },
    });
}

export const scenarios: Scenario[] = [
  {
    name: (scale) => `Search, sort and export ${(ROWS * scale).toLocaleString("en-US")} rows as CSV`,
    maxWaitMs: SHORT_WAIT_MS,
    prepare: browsing,
  },
  {
    name: () => `Preview and import a CSV of ${FILE_ROWS.toLocaleString("en-US")} rows`,
    maxWaitMs: SHORT_WAIT_MS,
    async prepare(rig) {
      const [ask, file] = [await ordersOf(rig), fileOf(0)];
      const send = (route: string) => async () => (await ask(route, file)).text();
      return () => inSeconds({ Preview: send("csv/orders/preview"), import: send("csv/orders") });
    },
  },
];
