import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, vi } from "vitest";
import type { ChatPage, Run } from "../../src/protocol/chat.ts";
import type { ProjectEvent } from "../../src/protocol/events.ts";
import { OWNER_KEY } from "./owner-key.ts";
import { startProduct } from "./product.ts";
import { MODEL_KEY, startScriptedModel } from "./scripted-model.ts";

export const DEFAULT_MODEL = { provider: "opencode", id: "muse-spark-1.3" };

/** Polls until `check` stops throwing. Asking more often takes the cores from the work that it waits for. */
export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 90_000, interval: 80 });

async function startBoth(settings: Record<string, string>) {
  const model = await startScriptedModel();
  const product = await startProduct({ ...model.settings, ...settings });
  return { model, product, stop: () => Promise.all([product.stop(), model.stop()]).then(() => {}) };
}
type Both = Awaited<ReturnType<typeof startBoth>>;

/** Starts the product and a scripted model for one test file, and stops both after it. */
export async function startBuilder(settings: Record<string, string> = {}) {
  const both = await startBoth(settings);
  afterAll(both.stop);
  return builderOf(both);
}

let warm: Both | undefined;

/** A builder with the default settings, which outlasts a test file and is handed to the next without its projects. */
export async function warmBuilder() {
  warm ??= await startBoth({});
  const { model, product } = warm;
  afterAll(async () => {
    const { projects } = await product.owner.json("GET", "/v1/projects");
    for (const { id } of projects) await product.owner.request(`/v1/projects/${id}`, { method: "DELETE" });
    expect((await product.owner.json("GET", "/v1/projects")).projects).toEqual([]);
    model.play();
  });
  return builderOf(warm);
}

function builderOf({ model, product }: Both) {
  const { owner } = product;
  afterEach(() => expect(model.faults.splice(0)).toEqual([]));

  /** A project, with the calls that a chat makes. */
  async function newProject(options?: Parameters<typeof owner.createProject>[0]) {
    const project = await owner.createProject(options);
    const keyed = (key: string | null) => (key === null ? {} : { "x-model-key": key });
    const call = (method: string, route: string, body?: unknown, key: string | null = MODEL_KEY) =>
      owner.json(method, project.path + route, body, keyed(key));
    const request = (method: string, route: string, body?: unknown, key: string | null = MODEL_KEY) =>
      owner.requestJson(method, project.path + route, body, keyed(key));

    const send = async (text: string, fields = {}, key?: string | null): Promise<string> =>
      (await call("POST", "/messages", { text, model: DEFAULT_MODEL, ...fields }, key)).runId;
    const runOf = (runId: string): Promise<Run> => call("GET", `/runs/${runId}`);
    const settled = (runId: string) =>
      until(async () => {
        const run = await runOf(runId);
        expect(["queued", "running"]).not.toContain(run.status);
        return run;
      });

    /** Opens the events socket, as a tab does. */
    async function watch(chatId = "main") {
      const url = `${product.origin.replace("http", "ws")}${project.path}/events?chat=${chatId}`;
      const socket = new WebSocket(url, { headers: { authorization: `Bearer ${OWNER_KEY}` } });
      const events: ProjectEvent[] = [];
      const items = new Map();
      socket.addEventListener("message", ({ data }) => {
        const event: ProjectEvent = JSON.parse(data);
        events.push(event);
        if (event.type === "chat") items.clear();
        for (const id of event.type === "items" ? event.removed : []) items.delete(id);
        const changed = event.type === "chat" ? event.page.items : event.type === "items" ? event.items : [];
        for (const item of changed) items.set(item.id, item);
      });
      await until(() => expect(events).not.toEqual([]));
      return { events, items: () => [...items.values()], close: () => socket.close() };
    }

    return {
      ...project,
      call,
      request,
      send,
      runOf,
      settled,
      watch,
      /** Sends a message, and gives its run once that has ended. */
      ask: async (...message: Parameters<typeof send>) => settled(await send(...message)),
      page: (chatId = "main", before = ""): Promise<ChatPage> => call("GET", `/chats/${chatId}?before=${before}`),
    };
  }

  /** Whether the text is in any stored file, or in what the product has printed. */
  function hasKept(text: string): boolean {
    const files = readdirSync(product.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    try {
      return (
        product.output().includes(text) ||
        files.some(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(text))
      );
    } catch (error) {
      // An object that closes moves its log into its database, which may have been read already.
      if (error.code === "ENOENT") return hasKept(text);
      throw error;
    }
  }

  return { model, product, owner, newProject, hasKept };
}

/** Not a capsule, so that runs in it skip the checks. */
export const NOTES = { files: { "notes.txt": "one\ntwo\nthree\n" } };
