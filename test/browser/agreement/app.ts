// One app that holds every client, each at a route of its own.
import { capsuleFiles, movedUp } from "../../support/capsules.ts";

export type Dialect = "lakebed" | "capsule";

export interface Client {
  /** The body of a component. It has the hooks, the SDK, `log`, and the helpers of `HELPERS`. */
  code: string;
  /** As `browse` takes them. */
  steps: string;
  /** Something that Chromium shows, so that the two cannot agree by both doing nothing. */
  sees: string | Record<Dialect, string>;
}

const SERVER = `name: "Clients",
  schema: { ticks: table({ kind: string() }).index("by_kind", ["kind"]) },
  queries: { count: query((ctx, kind: string) => ctx.db.ticks.withIndex("by_kind", (q) => q.eq("kind", kind)).count()) },
  mutations: { tick: mutation(async (ctx, kind: string) => void (await ctx.db.ticks.insert({ kind }))) },
  endpoints: {
    text: endpoint({ method: "GET", path: "/api/text" }, () => text("Plain words")),
    json: endpoint({ method: "GET", path: "/api/json" }, (_, req) => json({ search: new URL(req.url).search })),
    html: endpoint({ method: "GET", path: "/receipt" }, () =>
      text("<title>Receipt</title><h1>Paid</h1><a href='/landing'>Home</a>", { headers: { "content-type": "text/html" } })),
    csv: endpoint({ method: "GET", path: "/api/rows.csv" }, () => text("a,b", { headers: { "content-type": "text/csv" } })),
    file: endpoint({ method: "GET", path: "/api/file" }, () =>
      text("Saved", { headers: { "content-disposition": 'attachment; filename="notes.txt"' } })),
    hop: endpoint({ method: "GET", path: "/api/hop" }, () => redirect("/api/text")),
    short: endpoint({ method: "GET", path: "/short" }, () => redirect("/landing?from=short")),
    refuse: endpoint({ method: "GET", path: "/api/refuse" }, () => text("Not for you", { status: 403 })),
    echo: endpoint({ method: "POST", path: "/api/echo" }, async (_, req) => text("Got " + (await req.text()))),
    save: endpoint({ method: "POST", path: "/api/save" }, () => redirect("/")),
    quiet: endpoint({ method: "POST", path: "/api/quiet" }, () => empty()),
  }`;

const HELPERS = `const log = (...parts) => console.log("> " + parts.map(String).join(" "));
/** Props that log these events. */
const watch = (name, types) => Object.fromEntries(types.split(" ").map((type) => ["on" + type, () => log(name, type)]));
/** Logs what a form would send. */
const sent = (event) => {
  event.preventDefault();
  log("sent", [...new FormData(event.currentTarget, event.submitter)].map(([name, value]) => name + "=" + value).join("&"));
};
function Count() {
  const [count, setCount] = useState(0);
  return <><button type="button" onClick={() => setCount(count + 1)}>More</button><p>Count {count}</p></>;
}`;

export const routeOf = (name: string) => `/${name.toLowerCase().replace(/\W+/g, "-")}`;

export function appFiles(clients: Record<string, Client>, dialect: Dialect) {
  const components = Object.entries(clients).map(([name, { code }]) => `"${routeOf(name)}": () => { ${code} },`);
  const client = `import { Link, navigate, useLocation, useMutation, useQuery } from "lakebed/client";
import { useEffect, useRef, useState } from "preact/hooks";
${HELPERS}
const CLIENTS = {\n${components.join("\n")}\n};
export function App() {
  const Client = CLIENTS["/" + useLocation().pathname.split("/")[1]];
  return Client ? <Client /> : <p>Landed</p>;
}`;
  const files = capsuleFiles(SERVER, { "client/index.tsx": client });
  return dialect === "capsule" ? movedUp(files) : files;
}
