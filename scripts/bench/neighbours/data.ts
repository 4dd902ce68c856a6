import { setTimeout as sleep } from "node:timers/promises";
import { median, timed } from "../measure.ts";
import { deploy, type Project, type Rig } from "../rig.ts";
import { connect } from "../socket.ts";
import { type Action, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const ROWS = 20_000;
const FIELDS = "ownerId: userId(), list: string(), text: string(), stars: number()";
const BY_LIST = '.index("by_list", ["list"])';
const TEXT = "some words ".repeat(8);

const serverOf = (fields = FIELDS, indexes = BY_LIST) => ({
  "server/index.ts": `import { capsule, mutation, number, query, string, table, userId } from "lakebed/server";
export default capsule({
  schema: { notes: table({ ${fields} })${indexes} },
  queries: { newest: query((ctx) => ctx.db.notes.withIndex("by_creation").order("desc").take(10)) },
  mutations: {
    fill: mutation(async (ctx, ownerId: string, count: number) => {
      for (let n = 0; n < count; n++) await ctx.db.notes.insert({ ownerId, list: "List " + (n % 100), text: "${TEXT}"${
        fields.includes("stars") ? ", stars: 0" : ""
      } });
    }),
  },
});`,
});

const MIGRATION =
  'migrations: { m: migration("notes", (old) => ({ list: old.list.toUpperCase(), stars: old.stars * 2 })) },';

const MIGRATING = {
  "server/index.ts": serverOf()
    ["server/index.ts"].replace('} from "lakebed/server"', ', migration } from "capsule/server"')
    .replace("capsule({", `capsule({ ${MIGRATION}`),
};

const projectOf = (rig: Rig) =>
  rig.projectOf({ ...serverOf(), "client/index.tsx": "export const App = () => <p>Notes</p>;" });

function fileOf(rows: number): string {
  const rowOf = (n: number) => ({ ownerId: `guest:${n % 997}`, list: `List ${n % 100}`, text: TEXT, stars: n % 5 });
  return JSON.stringify({ format: 1, tables: { notes: Array.from({ length: rows }, (_, n) => rowOf(n)) } });
}

async function put({ owner }: Rig, project: Project, body: string): Promise<void> {
  const response = await owner.request(`${project.path}/live/data`, { method: "PUT", body });
  if (!response.ok) throw new Error(await response.text());
}

const sized = (name: string) => (scale: number) => name.replace("N", (ROWS * scale).toLocaleString("en-US"));

/** Says how long the acting app's own visitor waits meanwhile. */
async function whileAsked(url: string, work: () => Promise<unknown>): Promise<string> {
  const client = await connect(url);
  const worst = { read: 0, write: 0 };
  let isOver = false;
  async function keepAsking(kind: keyof typeof worst, frame: object): Promise<void> {
    while (!isOver) {
      worst[kind] = Math.max(worst[kind], await timed(() => client.must(frame)));
      await sleep(100);
    }
  }
  await Promise.all([
    work().finally(() => {
      isOver = true;
    }),
    keepAsking("read", { op: "query.subscribe", name: "newest", args: [] }),
    keepAsking("write", { op: "mutation.run", name: "fill", args: ["guest:visitor", 1] }),
  ]).finally(client.close);
  return `Its own worst query: ${worst.read.toFixed(0)} ms, and write: ${worst.write.toFixed(0)}`;
}

type Prepare = (rig: Rig, project: Project, file: string) => Promise<() => Promise<unknown>>;

/** `prepare` is given a live app, and a file of rows. */
const onLiveApp = (name: string, prepare: Prepare): Scenario => ({
  name: sized(name),
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const project = await projectOf(rig);
    const url = await deploy(project);
    const act = await prepare(rig, project, fileOf(ROWS * scale));
    return () => whileAsked(url, act);
  },
});

/** Away and back by rollback, so that no build or type check is measured with the data's work. */
const rollingBackTo =
  (server: Record<string, string>, confirm: string[]): Prepare =>
  async (rig, project, file) => {
    const rollBack = (release: number) =>
      rig.owner.json("POST", `${project.path}/live/releases/${release}/rollback`, { confirm });
    await project.write(server);
    await deploy(project);
    await rollBack(1);
    await put(rig, project, file);
    return () => rollBack(2);
  };

/** In Preview, since a live app's visitor signs in through Google. Both run the same code. */
async function previewOf(rig: Rig) {
  const project = await projectOf(rig);
  await project.run("build");
  const url = rig.origin + (await project.detail()).previewUrl;
  async function post(route: string, body: object, headers = {}): Promise<{ token: string; auth: { userId: string } }> {
    const init = { method: "POST", body: JSON.stringify(body), headers };
    const response = await fetch(`${url}__lakebed/auth/${route}`, init);
    if (!response.ok) throw new Error(await response.text());
    return response.json() as never;
  }
  return {
    newGuest: () => post("session", {}),
    signIn: (token: string) => post("test-user", { name: "Ada", upgrade: true }, { "x-lakebed-token": token }),
    async fill(ownerId: string, rows: number) {
      const client = await connect(url);
      for (let n = 0; n < rows; n += 1000)
        await client.must({ op: "mutation.run", name: "fill", args: [ownerId, 1000] });
      client.close();
    },
  };
}

/** The set-up is the same for both, so one scenario does both. */
async function signIns(rig: Rig, scale: number): Promise<Action> {
  const [full, empty] = [await previewOf(rig), await previewOf(rig)];
  const rich = await full.newGuest();
  await full.fill(rich.auth.userId, ROWS * scale);
  async function signInMs({ newGuest, signIn }: typeof full): Promise<number> {
    const { token } = await newGuest();
    return timed(() => signIn(token));
  }
  return async () => {
    const times: Record<"full" | "empty", number[]> = { full: [], empty: [] };
    for (let round = 0; round < 30; round++) {
      times.full.push(await signInMs(full));
      times.empty.push(await signInMs(empty));
    }
    await full.signIn(rich.token);
    const [ms, emptyMs] = [median(times.full), median(times.empty)];
    return `One who owns none: ${ms.toFixed(1)} ms, ${(ms / emptyMs).toFixed(2)}x that in an empty app`;
  };
}

export const scenarios: Scenario[] = [
  onLiveApp("Import N rows", async (rig, project, file) => () => put(rig, project, file)),
  onLiveApp("Restore a backup of N rows, and delete it", async (rig, project, file) => {
    await put(rig, project, file);
    await put(rig, project, fileOf(0));
    return async () => {
      await rig.owner.json("POST", `${project.path}/live/backups/2/restore`, {});
      await rig.owner.json("DELETE", `${project.path}/live/backups/2`);
    };
  }),
  onLiveApp("Add an index to N rows", rollingBackTo(serverOf(FIELDS, `${BY_LIST}.index("by_stars", ["stars"])`), [])),
  onLiveApp(
    "Back up N rows before a schema change",
    rollingBackTo(serverOf(FIELDS.replace(", stars: number()", "")), ["drop:notes.stars"]),
  ),
  onLiveApp(
    "Migrate N rows",
    rollingBackTo(MIGRATING, ["without-migration:m", "migrate:notes.list", "migrate:notes.stars"]),
  ),
  onLiveApp("Export N rows", async (rig, project, file) => {
    await put(rig, project, file);
    return async () => {
      // Parsing it would hold up this process, where the app's own visitor is timed.
      let bytes = 0;
      for await (const piece of (await rig.owner.request(`${project.path}/live/data?format=2`)).body ?? [])
        bytes += piece.length;
      if (bytes < file.length) throw new Error("The export lacks rows");
    };
  }),
  {
    name: sized("Guests sign in beside N rows, and then the one who owns them"),
    maxWaitMs: SHORT_WAIT_MS,
    prepare: signIns,
  },
];
