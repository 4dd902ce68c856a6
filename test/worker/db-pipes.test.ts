import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { liveOf } from "../support/socket.ts";

it("gives jq only JSON from `db`, and every other reader the notes too", async () => {
  const { project, socket } = await liveOf(
    capsuleFiles(`schema: { t: table({ n: number() }), none: table({ n: number() }) },
    mutations: { add: mutation((ctx, n: number) => ctx.db.t.insert({ n })) }`),
  );
  for (const n of [1, 2, 3]) await socket.mutation("add", n);
  const more = expect.stringMatching(/^More: --cursor \S+\n$/);
  const cases: [line: string, stdout: unknown, stderr: unknown][] = [
    ["db t --live | jq .n", "3\n2\n1\n", ""],
    ["db t --live --limit 2 | jq .n", "3\n2\n", more],
    ['echo "$(db t --live | cat | jq -s length)"', "3\n", ""],
    ["db none --live | jq -s length", "0\n", "none has no rows.\n"],
    ["db --live | jq -r .name", "t\nnone\n", ""],
    ["db t --live --limit 2 --json | jq '.rows | length'", "2\n", ""],
    ["db t --live --limit 2 | tail -1", more, ""],
    ["db none --live | jq -rR .", "none has no rows.\n", ""],
    ["db none --live", "none has no rows.\n", ""],
  ];
  for (const [line, stdout, stderr] of cases)
    expect(await project.exec(line), line).toEqual({ stdout, stderr, exitCode: 0 });
});
