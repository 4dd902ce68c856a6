import { expect } from "vitest";
import { capsuleFiles } from "./capsules.ts";

const INDEXES = ["by_tag", "by_tag_too", "by_tag_again"];

/** `GET /tags` sums each index up, and gives the tags that a visitor has written, in its order. */
const ledger = (fields: string, indexes: string[], more = "") =>
  capsuleFiles(`
  schema: { t: table({ ${fields} })${indexes.map((name) => `.index("${name}", ["tag"])`).join("")}, ${more} },
  endpoints: {
    write: endpoint({ method: "POST", path: "/write" }, async (ctx, request) => {
      const { tag, changed, deleted, spare } = (await request.json()) as Record<string, string>;
      if (spare) return json(await (ctx.db as any).spare.insert({ tag }));
      if (changed) await ctx.db.t.update(changed, { tag: tag + " changed" });
      if (deleted) await ctx.db.t.delete(deleted);
      return json(await ctx.db.t.insert({ tag }));
    }),
    tags: endpoint({ method: "GET", path: "/tags" }, async (ctx) => {
      const indexes = [];
      for (const name of ${JSON.stringify(indexes)} as any[]) {
        const written = await ctx.db.t.withIndex(name, (q: any) => q.gte("tag", "w")).collect();
        indexes.push({ rows: await ctx.db.t.withIndex(name, (q: any) => q.gte("tag", "")).count(), written: written.map(({ tag }) => tag) });
      }
      const byCreation = await ctx.db.t.withIndex("by_creation", (q) => q.gte("createdAt", "")).count();
      return json({ rows: await ctx.db.t.withIndex("by_creation").count(), byCreation, indexes });
    }),
  }`);

const FIELDS = "tag: string(), note: string().optional()";
const SPARE = "spare: table({ tag: string() })";

/** Release 1 is live. The others have more indexes and no `spare`, and no `note`. */
const RELEASES = [ledger(FIELDS, [], SPARE), ledger(FIELDS, INDEXES), ledger("tag: string()", [], SPARE)];

export type Tags = Map<string, string>;

/** Rows by id, each with its tag. */
export const tagsOf = (name: string, rows: number): Tags =>
  new Map(Array.from({ length: rows }, (_, n) => [`${name} ${n}`, `${name} tag ${n % 7}`]));

/** A live app with a visitor who keeps writing, and a list of what its rows should then be. */
export async function deployLedger(owner, send: (url: string, init?: RequestInit) => Promise<Response>) {
  const project = await owner.createProject({ files: RELEASES[0] });
  const call = (method: string, route: string, body?: unknown) =>
    owner.json(method, `${project.path}/live${route}`, body);
  let url = "";
  for (const files of RELEASES) {
    await project.write(files);
    ({ url } = JSON.parse(await project.run("deploy --json")));
  }
  const rollBack = (release: number) => call("POST", `/releases/${release}/rollback`, { confirm: ["drop:t.note"] });
  await rollBack(1);

  async function ask(path: string, body?: object) {
    const response = await send(url + path, body && { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
    return response.json();
  }
  const tagsIn = ({ tables }): Tags => new Map(tables.t.map(({ id, tag }) => [id, tag]));
  let writes = 0;

  return {
    project,
    call,
    ask,
    rollBack,
    tagsIn,
    put: (tags: Tags) =>
      call("PUT", "/data", { format: 1, tables: { t: [...tags].map(([id, tag]) => ({ id, tag, note: "kept" })) } }),
    stored: async (backup?: number) => tagsIn(await call("GET", backup ? `/backups/${backup}` : "/data")),

    /** Changes one of these rows, deletes another and adds a third, from all over the table. Gives the list's change. */
    async write(tags: Tags) {
      const ids = [...tags.keys()];
      const [changed, deleted] = [0, 1].map((offset) => ids[(++writes * 997 + offset) % ids.length]);
      const tag = `w${writes}`;
      const { id } = await ask("write", { tag, changed, deleted });
      return { id, tag, changed, deleted };
    },

    /** Each of the live release's indexes has exactly these rows. Gives how many it has besides `by_creation`. */
    async expectIndexed(tags: Tags): Promise<number> {
      const { rows, byCreation, indexes } = await ask("tags");
      const written = [...tags.values()].filter((tag) => tag >= "w").sort();
      expect([rows, byCreation, indexes]).toEqual([tags.size, tags.size, indexes.map(() => ({ rows, written }))]);
      return indexes.length;
    },
  };
}

export function applyWrite(tags: Tags, { id, tag, changed, deleted }): void {
  if (tags.has(changed)) tags.set(changed, `${tag} changed`);
  tags.delete(deleted);
  tags.set(id, tag);
}
