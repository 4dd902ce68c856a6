// Cloudflare cancels the request of a client that has left. On a computer, workerd learns of that only when a write fails.
// So a script that may never end has its reply started early, with spaces, which JSON allows before a value.
import type { ExecResult } from "../protocol/api.ts";
import { apiErrorOf } from "../protocol/errors.ts";
import type { JsonBody } from "../session/exec-reply.ts";
import type { IsWaiting } from "../session/running-command.ts";

/** The Session asks four times a second. A script that ends sooner than this keeps the choice of its status. */
const QUESTIONS_BEFORE_START = 6;
const HEADERS = { "content-type": "application/json" };

/** The status has been sent, so a failure of the builder is told as the script's own. */
const failureOf = (error: unknown): string =>
  JSON.stringify({ stdout: "", stderr: `bash: ${apiErrorOf(error).message}\n`, exitCode: 1 } satisfies ExecResult);

/** The reply to a request that waits for a command line. */
export async function replyWhileAwaited(
  request: Request,
  wait: (isWaiting: IsWaiting) => Promise<JsonBody>,
): Promise<Response> {
  const started = Promise.withResolvers<undefined>();
  let spaces: ReadableStreamDefaultController<Uint8Array> | undefined;
  let [questions, hasLeft] = [0, false];
  const result = wait((isOpenEnded) => {
    if (hasLeft || request.signal.aborted) return false;
    if (++questions >= QUESTIONS_BEFORE_START && isOpenEnded) started.resolve(undefined);
    spaces?.enqueue(new Uint8Array([0x20]));
    return true;
  });
  const early = await Promise.race([result, started.promise]);
  if (early !== undefined) return new Response(early, { headers: HEADERS });

  const rest = result.catch(failureOf).then((body) => {
    spaces = undefined;
    return new Response(body).body?.getReader();
  });
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      spaces = controller;
    },
    async pull(controller) {
      const read = await (await rest)?.read();
      if (hasLeft) return;
      if (read?.value) controller.enqueue(read.value);
      else controller.close();
    },
    cancel() {
      hasLeft = true;
      void rest.then((reader) => reader?.cancel());
    },
  });
  // Compression would hold the spaces back.
  return new Response(body, { headers: { ...HEADERS, "content-encoding": "identity" } });
}
