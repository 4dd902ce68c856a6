import { once } from "node:events";
import { OWNER_KEY } from "../../test/support/owner-key.ts";
import { serveScript } from "../demo/model-server.ts";
import { capsuleOf, EDITED, SIZES, titleOf } from "./capsules.ts";
import { compare, timed } from "./measure.ts";
import { chat, type Project, type Rig } from "./rig.ts";

/** A usual project has this many of each. */
const USUAL = { versions: 20, messages: 50 };

/** What the page waits for: the project, and the socket's first page of the chat. */
async function open({ origin }: Rig, project: Project): Promise<void> {
  const options = { headers: { authorization: `Bearer ${OWNER_KEY}` } };
  const socket = new WebSocket(`${origin.replace("http", "ws")}${project.path}/events`, options as never);
  await Promise.all([project.detail(), once(socket, "message")]);
  socket.close();
}

export async function growth(rig: Rig): Promise<void> {
  const { origin, stop } = await serveScript(() => ({ text: "A reply of a usual length. ".repeat(20) }), {
    onFault: console.error,
  });
  const model = { provider: "custom", id: "scripted", baseUrl: `${origin}/v1`, contextTokens: 1_000_000 };

  async function grown(size: number, times: number): Promise<Project> {
    // The chat comes first, since each reply is followed by checks that render the whole app.
    const project = await rig.projectOf(capsuleOf(4));
    for (let n = 0; n < USUAL.messages * times; n += 2) await chat(rig, project, `Question ${n}`, model);
    await project.write(capsuleOf(size * times));
    for (let n = 0; n < USUAL.versions * times; n++) {
      await project.write({ [EDITED]: titleOf(n) });
      await rig.owner.json("POST", `${project.path}/versions`, {});
    }
    return project;
  }

  for (const size of SIZES) {
    const [large, usual] = [await grown(size, 10), await grown(size, 1)];
    const shared = { target: 2, rounds: 30, warmUps: 10 };
    const opening = (project: Project) => () => timed(() => open(rig, project));
    await compare({
      work: `Opening a project at ten times ${size} files`,
      ...shared,
      ours: opening(large),
      baseline: opening(usual),
    });
    const editing = (project: Project, offset: number) => (round: number) =>
      timed(async () => {
        await project.write({ [EDITED]: titleOf(1000 + size * 100 + offset + round) });
        await project.run("lint && build");
      });
    await compare({
      work: `Edit, then \`lint && build\`, at ten times ${size} files`,
      ...shared,
      ours: editing(large, 0),
      baseline: editing(usual, 50),
    });
  }
  await stop();
}
