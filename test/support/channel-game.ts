/** A table for two that its host can close to a player. Each page shows the other's paddle, and counts their shots. */
export const GAME = {
  "server/index.ts": `import { capsule, channel, mutation, query, string, table } from "capsule/server";

export default capsule({
  name: "Paddles",
  schema: { bans: table({ name: string() }).index("by_name", ["name"]) },
  queries: { bans: query((ctx) => ctx.db.bans.withIndex("by_creation").count()) },
  mutations: {
    ban: mutation(async (ctx, name: string) => void (await ctx.db.bans.insert({ name }))),
    pardon: mutation(async (ctx) => {
      for (const { id } of await ctx.db.bans.withIndex("by_creation").collect()) await ctx.db.bans.delete(id);
    }),
  },
  channels: {
    game: channel(async (ctx, id) => {
      if (id === "closed") throw new Error("This table is closed");
      console.log("asked about " + id);
      return !(await ctx.db.bans.withIndex("by_name", (q) => q.eq("name", ctx.auth.displayName)).first());
    }),
    lobby: channel(() => true),
  },
});
`,
  "client/index.tsx": `import { createClient, SignInWithGoogle, signOut } from "capsule/client";
import { useEffect, useState } from "preact/hooks";
import type app from "../server/index";

const { useChannel } = createClient<typeof app>();

export function App() {
  const [y, setY] = useState(0);
  const [shots, setShots] = useState<number[]>([]);
  const { peers, self, error, send, onMessage } = useChannel("game", "one", { y });
  useEffect(() => onMessage((shot: number) => setShots((all) => [...all, shot])), []);

  function play() {
    let n = 0;
    const timer = setInterval(() => {
      send(++n);
      setY(n);
      if (n === 80) clearInterval(timer);
    }, 25);
  }
  return (
    <main>
      <h1>Paddles</h1>
      <p>{error ?? (self ? "At the table" : "Joining")}</p>
      <p>Others: {peers.length}</p>
      {peers.map((peer) => <p key={peer.id}>{peer.displayName} is at {peer.state.y}</p>)}
      <p>Shots: {shots.length} {shots.every((shot, n) => shot === (n % 80) + 1) ? "in order" : "out of order"}</p>
      <button type="button" onClick={play}>Play</button>
      <SignInWithGoogle />
      <button type="button" onClick={() => signOut()}>Sign out</button>
    </main>
  );
}
`,
};
