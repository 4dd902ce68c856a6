import { Pace } from "../lib/pace.ts";
import type { ExecResult } from "../protocol/api.ts";

const PIECE = 65_536;
const PIECE_MS = 1;

export type JsonBody = string | ReadableStream<Uint8Array>;

function* piecesOf({ stdout, stderr, exitCode }: ExecResult): Generator<string> {
  for (const [opening, text] of [
    ['{"stdout":"', stdout],
    ['","stderr":"', stderr],
  ] as const) {
    yield opening;
    for (let at = 0; at < text.length; at += PIECE) yield JSON.stringify(text.slice(at, at + PIECE)).slice(1, -1);
  }
  yield `","exitCode":${exitCode}}`;
}

/** A long output is streamed: on its way to the client in one piece, it would be copied four times. */
export function jsonBodyOf(result: ExecResult): JsonBody {
  if (result.stdout.length + result.stderr.length <= PIECE) return JSON.stringify(result);
  const [pieces, pace] = [piecesOf(result), new Pace()];
  return new ReadableStream({
    async pull(controller) {
      await pace.spend(PIECE_MS);
      const { done, value } = pieces.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
  });
}
