import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../scripts/bench/socket.ts";
import { startProduct } from "../support/product.ts";
import { CALLS_AT_ONCE, startSlowHost, WAITING_APP } from "../support/slow-hosts.ts";

const { origin, owner, stop } = await startProduct({}, "test/support/frozen-clock/start.ts");
afterAll(stop);

async function previewWith(host: string) {
  const project = await owner.createProject({ files: WAITING_APP });
  await owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [host] });
  await project.run("build");
  return { project, visitor: await connect(origin + (await project.detail()).previewUrl) };
}

async function slowHost() {
  const site = await startSlowHost();
  onTestFinished(site.stop);
  return site;
}

async function answersBeside(count: number) {
  const site = await slowHost();
  const apps = [];
  while (apps.length <= count) apps.push(await previewWith(site.host));
  const [last, ...waiting] = apps;
  const relay = { op: "action.run", name: "relay", args: [`${site.origin}/1`] };
  const calls = waiting.map(({ visitor }) => Array.from({ length: CALLS_AT_ONCE }, () => visitor.ask(relay)));
  await vi.waitUntil(() => site.asked() >= 6 * CALLS_AT_ONCE, 30_000);

  // A call has 5 s, so on a busy machine some may have ended by now. None may have kept the others out.
  for (const { visitor } of [last, waiting[0]])
    expect(await visitor.must({ op: "query.subscribe", name: "calm" })).toMatchObject({ data: "calm" });
  await last.project.run("echo '// edited' >> server/index.ts && build");
  site.answer();
  return Promise.all(calls.map((ofApp) => Promise.all(ofApp)));
}

const wasLetIn = ({ error }) => !error?.includes("busy");

it("builds and serves a seventh app while six wait for a slow host, and lets in all their calls", async () => {
  expect((await answersBeside(6)).flat().filter((reply) => !wasLetIn(reply))).toEqual([]);
});

it("does so beside sixty, and lets in all their calls", { tags: ["slow"] }, async () => {
  expect((await answersBeside(60)).flat().filter((reply) => !wasLetIn(reply))).toEqual([]);
});

it("hands over every fetched body, when more arrive at once than are held", async () => {
  const site = await slowHost();
  const { visitor } = await previewWith(site.host);
  site.answer();
  const { result } = await visitor.must({ op: "action.run", name: "gather", args: [`${site.origin}/2500000`, 4] });
  expect(result).toEqual(Array(4).fill(2_500_000));
});
