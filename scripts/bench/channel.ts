import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { compare, type Side, timed } from "./measure.ts";
import { deploy, type Rig } from "./rig.ts";
import { type Client, connect } from "./socket.ts";

const PEERS = 50;
export const ROOM = { name: "board", room: "one" };

export const FILES = {
  "server/index.ts": `import { capsule, channel } from "capsule/server";
export default capsule({ channels: { board: channel(() => true) } });
`,
  "client/index.tsx": "export const App = () => <p>Board</p>;\n",
};

const heard = (client: Client, text: string) =>
  new Promise<void>((resolve) => {
    client.onPush = (frame) => frame.includes(text) && resolve();
  });

export async function joined(url: string, room = ROOM.room): Promise<Client> {
  const client = await connect(url);
  const answered = heard(client, "channel.joined");
  client.tell({ op: "channel.join", ...ROOM, room, page: randomUUID(), state: { x: 0, y: 0 } });
  await answered;
  return client;
}

async function messaging(url: string, open: Client[]): Promise<Side> {
  const sender = await joined(url);
  const peers: Client[] = [];
  while (peers.length < PEERS) peers.push(await joined(url));
  open.push(sender, ...peers);
  return async (round) => {
    // Outside what is timed, so that the sender stays under the limits of rate.
    await sleep(4);
    const seen = peers.map((peer) => heard(peer, `"Move ${round}"`));
    return timed(() => {
      sender.tell({ op: "channel.send", ...ROOM, message: { move: `Move ${round}`, x: round, y: round } });
      return Promise.all(seen);
    });
  };
}

export async function channelMessage(rig: Rig): Promise<void> {
  const open: Client[] = [];
  const ours = await messaging(await deploy(await rig.projectOf(FILES)), open);
  const baseline = await messaging(`${rig.origin}/bare/${randomUUID()}/`, open);
  const work = `A channel's message to ${PEERS} peers`;
  await compare({ work, target: 1.5, rounds: 1000, warmUps: 500, ours, baseline });
  for (const client of open) client.close();
}
