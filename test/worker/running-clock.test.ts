import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { previewOf } from "../support/socket.ts";

it("gives work that is counted too high its whole budget, where the clock runs", { tags: ["slow"] }, async () => {
  const { socket } = await previewOf(
    capsuleFiles(`actions: {
      square: action(() => {
        const big = 7n ** 100_000n;
        for (const end = Date.now() + 1300; Date.now() < end; ) big * big;
        return "done";
      }),
    }`),
  );
  expect(await socket.action("square")).toBe("done");
});
