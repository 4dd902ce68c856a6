import { capsuleFiles } from "./capsules.ts";
import { serveLoopback } from "./loopback.ts";

/** As many calls as one app can have waiting in its actions. */
export const CALLS_AT_ONCE = 11;

export const WAITING_APP = capsuleFiles(`
  queries: { calm: query(() => "calm") },
  actions: {
    relay: action(async (_, url: string) => (await fetch(url)).text()),
    gather: action((_, url: string, count: number) =>
      Promise.all(Array.from({ length: count }, async () => (await (await fetch(url)).arrayBuffer()).byteLength))),
  }`);

/** A site on loopback that answers nothing until `answer` is called. Its path is the length of the body. */
export async function startSlowHost() {
  const gate = Promise.withResolvers<void>();
  let asked = 0;
  const site = await serveLoopback(async ({ url }) => {
    asked++;
    await gate.promise;
    return new Response("x".repeat(Number(new URL(url).pathname.slice(1))));
  }, []);
  return { ...site, host: new URL(site.origin).host, asked: () => asked, answer: gate.resolve };
}
