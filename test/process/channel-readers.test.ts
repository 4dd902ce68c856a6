// Only a real connection can stop reading.
import { on, once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { warmBuilder } from "../support/agent.ts";
import { GAME } from "../support/channel-game.ts";

const { product } = await warmBuilder();

async function answered(socket: WebSocket): Promise<void> {
  socket.send(JSON.stringify({ op: "auth.get" }));
  for await (const [text] of on(socket, "message")) if (String(text).includes("auth.result")) return;
}

it("queues nothing for a peer who stops reading, holds up nobody, and then gives them the current peers", async () => {
  const project = await product.owner.createProject({ files: GAME });
  await project.run("build");
  const url = new URL(`${(await project.detail()).previewUrl}__lakebed/ws`, product.origin.replace("http", "ws"));
  async function join() {
    const socket = new WebSocket(url, { perMessageDeflate: false });
    onTestFinished(() => socket.terminate());
    await once(socket, "message");
    const heard = { messages: 0, states: [] };
    socket.on("message", (text) => {
      const { op, peers } = JSON.parse(String(text));
      if (op === "channel.message") heard.messages++;
      if (peers) heard.states = peers.map(({ state }) => state);
    });
    const tell = (op: string, fields: object) =>
      socket.send(JSON.stringify({ op: `channel.${op}`, name: "lobby", room: "one", ...fields }));
    tell("join", { page: "page", state: "first" });
    await once(socket, "message");
    return { socket, heard, tell };
  }
  const [slow, healthy] = [await join(), await join()];
  slow.socket.pause();

  // 16 MB. What passes a page's rate is dropped for both, so the senders change.
  while (healthy.heard.messages < 1000) {
    const sender = await join();
    for (let batch = 0; batch < 20; batch++) {
      for (let n = 0; n < 10; n++) sender.tell("send", { message: "x".repeat(15_990) });
      await Promise.all([sender, healthy].map(({ socket }) => answered(socket)));
    }
    sender.socket.close();
  }
  healthy.tell("state", { state: "last" });
  await expect.poll(async () => (await join()).heard.states).toContain("last");
  slow.socket.resume();
  await expect.poll(() => slow.heard.states).toContain("last");
  // The system's own buffers take some.
  expect(slow.heard.messages).toBeLessThan(750);
});
