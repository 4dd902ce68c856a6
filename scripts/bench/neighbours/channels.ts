import { setTimeout as sleep } from "node:timers/promises";
import { FILES, joined, ROOM } from "../channel.ts";
import { deploy } from "../rig.ts";
import type { Client } from "../socket.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const SECONDS = 5;
const MOVES_PER_SECOND = 20;

const cursors: Scenario = {
  name: (scale) => `Move ${30 * scale} cursors ${MOVES_PER_SECOND} times a second, in rooms of 30`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const url = await deploy(await rig.projectOf(FILES));
    const peers: { client: Client; room: string }[] = [];
    let frames = 0;
    while (peers.length < 30 * scale) {
      const room = String(peers.length % scale);
      const client = await joined(url, room);
      client.onPush = () => frames++;
      cleanUp.defer(client.close);
      peers.push({ client, room });
    }
    return async () => {
      frames = 0;
      for (let x = 0; x < SECONDS * MOVES_PER_SECOND; x++) {
        for (const { client, room } of peers) client.tell({ op: "channel.state", ...ROOM, room, state: { x, y: x } });
        await sleep(1000 / MOVES_PER_SECOND);
      }
      await Promise.all(peers.map(({ client }) => client.must({ op: "auth.get" })));
      return `${Math.round(frames / peers.length)} frames for each peer`;
    };
  },
};

export const scenarios = [cursors];
