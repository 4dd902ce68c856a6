import { serveScript } from "../../scripts/demo/model-server.ts";
import type { ModelRequest, Reply, Script } from "../../scripts/demo/script.ts";

export * from "../../scripts/demo/script.ts";
export { TODO_PLAN, todoScript } from "../../scripts/demo/todo-script.ts";

export const MODEL_KEY = "a-model-key-for-tests-4f9c2e";

const PROVIDERS = ["OPENCODE", "ANTHROPIC", "OPENAI", "GEMINI", "OPENROUTER"];

/** A `pause` that lasts until the client gives up. */
export const FOREVER = new Promise(() => {});

/**
 * A strict model server on loopback. It takes only `MODEL_KEY` unless `key` says otherwise (`null` takes any), and
 * refuses a request that is malformed, or whose tool results do not answer its calls.
 *
 * Start the product with its `settings` and it stands in for OpenCode, or send `choice` as a message's model.
 */
export async function startScriptedModel(script?: Script, { key = MODEL_KEY as string | null } = {}) {
  let queue: (Reply | Script)[] = [];
  let fallback = script;
  const requests: ModelRequest[] = [];
  const faults: unknown[] = [];
  let pages: Record<string, unknown> = {};

  const { origin, stop } = await serveScript(
    (request) => {
      requests.push(request);
      const next = queue.shift() ?? fallback;
      if (!next) throw new Error(`The script has no reply to: ${request.messages.at(-1)?.text.slice(0, 2000)}`);
      return typeof next === "function" ? next(request) : next;
    },
    { key: key ?? undefined, describe: (path) => pages[path], onFault: (error) => faults.push(error) },
  );

  return {
    origin,
    /** Every provider's, so that no test can reach a real one. */
    settings: Object.fromEntries(PROVIDERS.map((name) => [`${name}_ORIGIN`, origin])),
    choice: { provider: "custom", id: "scripted", baseUrl: `${origin}/v1` },
    /** The requests that reached the script. */
    requests,
    /** Requests that were malformed or had no reply. A test expects none. */
    faults,
    /** Forgets earlier requests, then gives these replies in order. */
    play(...replies: (Reply | Script)[]) {
      queue = replies;
      fallback = script;
      requests.length = 0;
      pages = {};
    },
    /** What it tells of its models, by path, until the next `play` or `always`. */
    describe(given: Record<string, unknown>) {
      pages = given;
    },
    /** Forgets earlier requests, then answers all with this. */
    always(reply: Script) {
      this.play();
      fallback = reply;
    },
    /** The tool results that the newest request held. */
    results: () => (requests.at(-1)?.messages ?? []).flatMap(({ role, text }) => (role === "tool" ? text : [])),
    stop,
  };
}
