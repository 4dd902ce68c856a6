import * as z from "zod";
import { readCapped } from "../../http/streams.ts";
import { clock } from "../../lib/clock.ts";

const TIMEOUT_MS = 3000;
const MAX_ANSWER_BYTES = 2_000_000;

const Tokens = z.int().positive().optional().catch(undefined);

// Each server also names the context that a model was trained for, which says nothing of how it was loaded.

const ModelList = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      max_model_len: Tokens,
      loaded_context_length: Tokens,
      context_length: Tokens,
      context_window: Tokens,
      max_input_tokens: Tokens,
      meta: z.object({ n_ctx: Tokens }).optional().catch(undefined),
    }),
  ),
});
const OllamaLoaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: Tokens })) });
const OllamaModel = z.object({ parameters: z.string() });
const LlamaProps = z.object({ default_generation_settings: z.object({ n_ctx: Tokens }) });

function listedWindow(answer: unknown, id: string): number | undefined {
  const model = ModelList.safeParse(answer).data?.data.find((one) => one.id === id);
  if (!model) return undefined;
  const { max_model_len, loaded_context_length, meta, context_length, context_window, max_input_tokens } = model;
  return max_model_len ?? loaded_context_length ?? meta?.n_ctx ?? context_length ?? context_window ?? max_input_tokens;
}

/** The context that a custom server gives a model, if it tells. Ollama and LM Studio tell once the model is loaded. */
export async function askWindow(
  { id, baseUrl }: { id: string; baseUrl: string },
  key: string,
  signal: AbortSignal | undefined,
): Promise<number | undefined> {
  async function ask(url: string, body?: object): Promise<unknown> {
    try {
      const response = await fetch(url, {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
        // The key is for this server alone.
        redirect: "manual",
        signal: AbortSignal.any([clock.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
      });
      const bytes = await readCapped(response, MAX_ANSWER_BYTES, "An answer");
      return response.ok ? JSON.parse(Buffer.from(bytes).toString()) : undefined;
    } catch {
      // A server that is out of reach says so to the request that follows.
      return undefined;
    }
  }

  const listed = listedWindow(await ask(`${baseUrl}/models`), id);
  // A host may itself be named v1, and cutting that off would send the key to another.
  if (listed || !/[^/]\/v1$/.test(baseUrl)) return listed;

  const root = baseUrl.slice(0, -"/v1".length);
  const [ollama, lmStudio, llama] = await Promise.all(
    ["/api/ps", "/api/v0/models", `/props?model=${encodeURIComponent(id)}`].map((path) => ask(root + path)),
  );
  const loaded = OllamaLoaded.safeParse(ollama).data?.models;
  if (!loaded) return listedWindow(lmStudio, id) ?? LlamaProps.safeParse(llama).data?.default_generation_settings.n_ctx;

  const names = [id, `${id}:latest`].map((name) => name.toLowerCase());
  const running = loaded.find(({ name }) => names.includes(name.toLowerCase()))?.context_length;
  if (running) return running;
  const parameters = OllamaModel.safeParse(await ask(`${root}/api/show`, { model: id })).data?.parameters;
  return Number(/^num_ctx\s+(\d+)/m.exec(parameters ?? "")?.[1]) || undefined;
}

const NAMED_WINDOW =
  /(?:maximum context length is|n_ctx\W{1,3}|context (?:size|length) \(|context length of only) ?(\d+)/i;

/** The context that a server names when it refuses a request as too long. */
export const windowNamedIn = (error: string): number | undefined => Number(NAMED_WINDOW.exec(error)?.[1]) || undefined;
