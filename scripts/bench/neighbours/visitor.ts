import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { timed } from "../measure.ts";
import { connect } from "../socket.ts";

// The neighbour's visitor. In turn it loads the page, runs a query and runs a mutation, one every 50 ms.

const url: string = workerData;
const client = await connect(url);
const ASKS = [
  async () => {
    const response = await fetch(url);
    await response.text();
    if (!response.ok) throw new Error(`The neighbour's page answered ${response.status}`);
  },
  () => client.must({ op: "query.subscribe", name: "awaited", args: ["main"] }),
  () => client.must({ op: "mutation.run", name: "add", args: ["other", "A note"] }),
];

for (const ask of ASKS) await ask();
let isOver = false;
parentPort?.once("message", () => {
  isOver = true;
});
parentPort?.postMessage("ready");

let worstMs = 0;
while (!isOver) {
  for (const ask of ASKS) {
    await sleep(50);
    worstMs = Math.max(worstMs, await timed(ask));
  }
}
parentPort?.postMessage(worstMs);
