import { abortAllDurableObjects } from "cloudflare:test";
import { expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { useFrozenClock } from "../support/frozen-clock/worker.ts";
import { connect, liveOf, type Socket, tokenFor } from "../support/socket.ts";
import { anonymous } from "../support/worker.ts";

useFrozenClock();

/** Running out of memory is the quickest overrun. A suspended handler can still hold the first amount. */
const [LITTLE, MUCH, TOO_MUCH] = [1, 10, 40];
const OVERRUN = "ran out of memory";
const SUSPENDED = "is suspended for a minute";

const filesOf = (remark: string, atLoad = "") =>
  capsuleFiles(
    `queries: { look: query((_, megabytes: number) => hold(megabytes)) },
    mutations: { save: mutation((_, megabytes: number) => hold(megabytes)) },
    actions: {
      work: action((_, megabytes: number) => hold(megabytes)),
      other: action((_, megabytes: number) => hold(megabytes)),
    },
    endpoints: { hook: endpoint({ method: "GET", path: "/hook" }, (_, request) => json(hold(Number(request.query.get("n"))))) }`,
    {},
    `const hold = (megabytes: number) => new Uint8Array(megabytes * 2 ** 20) && "${remark}"; ${atLoad}`,
  );

async function overrun(socket: Socket, kind: "query" | "mutation" | "action", name: string, times: number) {
  for (let time = 0; time < times; time++) await expect(socket[kind](name, TOO_MUCH + time)).rejects.toThrow(OVERRUN);
}

it("suspends one handler for the caller who overran it, through a reset, until a new release", async () => {
  const { project, url, redeploy } = await liveOf(filesOf("first"));
  const token = await tokenFor(url);
  await overrun(await connect(url, token), "mutation", "save", 2);
  await abortAllDurableObjects();
  await overrun(await connect(url, token), "mutation", "save", 1);
  await abortAllDurableObjects();

  const [culprit, visitor] = [await connect(url, token), await connect(url)];
  const refusal = await culprit.send({ op: "mutation.run", name: "save", args: [LITTLE] });
  expect(refusal).toMatchObject({ code: "busy", error: expect.stringContaining(SUSPENDED) });
  expect([await culprit.action("work", MUCH), await visitor.mutation("save", MUCH)]).toEqual(["first", "first"]);
  expect(await project.run("logs --live")).toContain(`The mutation "save" ${SUSPENDED}`);
  await redeploy(filesOf("second"));
  expect(await culprit.mutation("save", MUCH)).toBe("second");
});

it("leaves a visitor with many identities no way to stop other people's calls", async () => {
  const { url, socket } = await liveOf(filesOf("fine"));
  for (let guests = 0; guests < 6; guests++) await overrun(await connect(url), "action", "work", 1);
  await expect((await connect(url)).action("work", TOO_MUCH)).rejects.toThrow(SUSPENDED);
  expect([await socket.action("work", LITTLE), await socket.action("other", MUCH)]).toEqual(["fine", "fine"]);
  expect((await anonymous(url)).status).toBe(200);

  // By now, each handler has one overrun to spend.
  await overrun(socket, "action", "other", 1);
  await expect(socket.action("other", TOO_MUCH)).rejects.toThrow(SUSPENDED);
});

it("does not count what a server needs to load against other people's short calls", async () => {
  const atLoad = `export const lookup = new Uint8Array(${MUCH} * 2 ** 20);`;
  const { url, socket } = await liveOf(filesOf("fine", atLoad));
  for (let guests = 0; guests < 6; guests++) await overrun(await connect(url), "query", "look", 1);
  expect([await socket.query("look", LITTLE), await socket.query("look", 2 * LITTLE)]).toEqual(["fine", "fine"]);
  await expect(socket.query("look", MUCH)).rejects.toThrow(SUSPENDED);
});

it("answers 503 for the long calls of a suspended endpoint, and still serves those without an identity", async () => {
  const { url } = await liveOf(filesOf("fine"));
  const statuses = [];
  for (const megabytes of [TOO_MUCH, TOO_MUCH, TOO_MUCH, TOO_MUCH, LITTLE])
    statuses.push((await anonymous(`${url}hook?n=${megabytes}`)).status);
  expect(statuses).toEqual([500, 500, 500, 503, 200]);
});

it("keeps a shared query current when it runs as a suspended subscriber, and reruns a refused one", async () => {
  const { url, socket: culprit, redeploy } = await liveOf(filesOf("first"));
  await overrun(culprit, "query", "look", 3);
  expect([await culprit.query("look", LITTLE), await (await connect(url)).query("look", LITTLE)]).toEqual([
    "first",
    "first",
  ]);
  await expect(culprit.query("look", MUCH)).rejects.toThrow(SUSPENDED);
  await redeploy(filesOf("second"));
  await vi.waitUntil(() => culprit.frames.some(({ args, data }) => args?.[0] === MUCH && data === "second"), 10_000);
});
