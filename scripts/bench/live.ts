import { randomUUID } from "node:crypto";
import { capsuleOf, SIZES } from "./capsules.ts";
import { compare, type Side, timed } from "./measure.ts";
import { deploy, type Rig } from "./rig.ts";
import { type Client, connect } from "./socket.ts";

const SUBSCRIBERS = 500;

const subscribe = (list: string, name = "newest") => ({ op: "query.subscribe", name, args: [list] });
/** With a key, as the SDK's client sends one. */
const add = (list: string, text: string) => ({
  op: "mutation.run",
  name: "add",
  args: [list, text],
  key: randomUUID(),
});

/** Each round reads a list that nobody is subscribed to, so the query really runs. */
const reading =
  (client: Client, lists: number, name?: string): Side =>
  async (round) => {
    let subscriptionId: string | undefined;
    const ms = await timed(async () => {
      const reply = await client.must(subscribe(`list ${(round * 7919) % lists}`, name));
      if (reply.data?.length !== 20) throw new Error("The query did not give 20 rows");
      subscriptionId = reply.subscriptionId;
    });
    await client.must({ op: "query.unsubscribe", subscriptionId });
    return ms;
  };

async function bothApps(rig: Rig, size: number): Promise<[string, string]> {
  return [await deploy(await rig.projectOf(capsuleOf(size))), `${rig.origin}/bare/${randomUUID()}/`];
}

export async function queryAndMutation(rig: Rig): Promise<void> {
  const lists = 50;
  for (const size of SIZES) {
    const [appUrl, bareUrl] = await bothApps(rig, size);
    const [app, bare] = [await connect(appUrl), await connect(bareUrl)];
    const writing = (client: Client) => (round: number) =>
      timed(() => client.must(add(`list ${round % lists}`, `Note ${round}`)));
    const sized = { target: 2, rounds: 1000, warmUps: 1000 };
    await compare({ work: `Live mutation, ${size} files`, ...sized, ours: writing(app), baseline: writing(bare) });
    await compare({
      work: `Live query of 20 rows, ${size} files`,
      ...sized,
      ours: reading(app, lists),
      baseline: reading(bare, lists),
    });
    await compare({
      work: `The same when its handler awaits the rows, ${size} files`,
      ...sized,
      ours: reading(app, lists, "awaited"),
      baseline: reading(bare, lists),
    });
    for (const client of [app, bare]) client.close();
  }
}

/** Every subscriber is a different guest. */
async function broadcasting(url: string, open: Client[]): Promise<Side> {
  const writer = await connect(url);
  for (let n = 0; n < 20; n++) await writer.must(add("shared", `Note ${n}`));
  const subscribers: Client[] = [];
  while (subscribers.length < SUBSCRIBERS) subscribers.push(await connect(url));
  for (const subscriber of subscribers) await subscriber.must(subscribe("shared"));
  open.push(writer, ...subscribers);
  return (round) => {
    const seen = subscribers.map((subscriber) => {
      const { promise, resolve } = Promise.withResolvers<void>();
      subscriber.onPush = (frame) => frame.includes(`"News ${round}"`) && resolve();
      return promise;
    });
    return timed(() => Promise.all([writer.must(add("shared", `News ${round}`)), ...seen]));
  };
}

export async function fanOut(rig: Rig): Promise<void> {
  for (const size of SIZES) {
    const open: Client[] = [];
    const [appUrl, bareUrl] = await bothApps(rig, size);
    const [ours, baseline] = [await broadcasting(appUrl, open), await broadcasting(bareUrl, open)];
    await compare({
      work: `One write to ${SUBSCRIBERS} subscribers, ${size} files`,
      target: 2,
      rounds: 30,
      warmUps: 5,
      ours,
      baseline,
    });
    for (const client of open) client.close();
  }
}

export async function manyRows(rig: Rig): Promise<void> {
  for (const size of SIZES) {
    const open: Client[] = [];
    async function readingAmong(rows: number): Promise<Side> {
      const project = await rig.projectOf(capsuleOf(size));
      const url = await deploy(project);
      const notes = Array.from({ length: rows }, (_, n) => ({
        list: `list ${n % (rows / 20)}`,
        text: `Note ${n}`,
        stars: 0,
      }));
      await rig.owner.json("PUT", `${project.path}/live/data`, { format: 1, tables: { notes } });
      const client = await connect(url);
      open.push(client);
      return reading(client, rows / 20);
    }
    const [ours, baseline] = [await readingAmong(100_000), await readingAmong(1000)];
    await compare({
      work: `Indexed read at 100,000 rows, ${size} files`,
      target: 1.5,
      rounds: 1000,
      warmUps: 500,
      ours,
      baseline,
    });
    for (const client of open) client.close();
  }
}
