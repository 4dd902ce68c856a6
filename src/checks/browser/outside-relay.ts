import type { TestCallsApi } from "../../protocol/app-host.ts";
import type { OutsideCalls } from "../outside-calls.ts";

/** The checked host sends nothing by itself. This has `outside` decide on its calls, until the function that it gives is called. */
export function relayOutsideCalls(host: TestCallsApi, outside: OutsideCalls): () => Promise<void> {
  let isOver = false;
  async function relay(): Promise<void> {
    for (let asked = await host.nextOutsideCall(); asked; asked = isOver ? null : await host.nextOutsideCall()) {
      const { id, request } = asked;
      // Not awaited, since one fake may wait for another's request. An answer after the end would make the host anew.
      const answering = "prompt" in request ? outside.ai.answer(request) : outside.answer(request);
      answering.then((answer) => (isOver ? undefined : host.answerOutsideCall(id, answer))).catch(() => {});
    }
  }
  // A host that is lost fails the check's next step.
  const relaying = relay().catch(() => {});
  return async () => {
    isOver = true;
    await host.endOutsideCalls().then(
      () => relaying,
      () => {},
    );
  };
}
