import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { workerOptions } from "../../src/cli/serve.ts";
import { median, timed } from "./measure.ts";

async function timeToAnswer(worker: object): Promise<number> {
  const miniflare = new Miniflare(convertV4MiniflareOptions({ ...worker, port: 0, cf: false } as never));
  return timed(async () => (await fetch(new URL("/health", await miniflare.ready))).text()).finally(() =>
    miniflare.dispose(),
  );
}

export async function startup(): Promise<void> {
  const product = workerOptions({});
  const empty = {
    ...product,
    durableObjects: {},
    modules: true,
    script: "export default { fetch: () => new Response() }",
  };
  const times: [number[], number[]] = [[], []];
  for (let round = 0; round < 9; round++) {
    times[0].push(await timeToAnswer(product));
    times[1].push(await timeToAnswer(empty));
  }
  console.log(
    `\nStartup: ${(median(times[0]) - median(times[1])).toFixed(0)} ms more than an empty Worker's ${median(times[1]).toFixed(0)} ms.`,
  );
}
