import { serveLoopback } from "./loopback.ts";

/** A strict stand-in for a resolver that speaks DNS over HTTPS as JSON. Put TXT records in `records`, by name. */
export async function startResolver() {
  const records = new Map<string, string[]>();
  const state = { fails: false };
  const { origin, stop } = await serveLoopback((request) => {
    const { pathname, searchParams } = new URL(request.url);
    const name = searchParams.get("name");
    const isQuery = pathname === "/dns-query" && request.headers.get("accept") === "application/dns-json";
    if (!isQuery || !name || searchParams.get("type") !== "TXT") return new Response("Bad request", { status: 400 });
    if (state.fails) return Response.json({ Status: 2 });
    const Answer = records.get(name)?.map((text) => ({ name, type: 16, TTL: 300, data: `"${text}"` }));
    return Response.json({ Status: Answer ? 0 : 3, Question: [{ name, type: 16 }], Answer });
  }, []);
  return { records, state, settings: { DNS_RESOLVER_URL: `${origin}/dns-query` }, stop };
}
