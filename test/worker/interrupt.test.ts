import { beforeAll, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const WAITING_TEST = `import { test } from "lakebed/testing";
for (let n = 0; n < 50; n++) test("waits " + n, () => new Promise((resolve) => setTimeout(resolve, 4000)));`;

/** A project's command waits for its earlier ones. */
const AFTER_THE_QUEUE = "logs --help";

let project: Awaited<ReturnType<typeof owner.createProject>>;
beforeAll(async () => {
  project = await owner.createProject({ files: capsuleFiles("schema: {}", { "tests/slow.test.ts": WAITING_TEST }) });
});

function start(command: string, id: string = crypto.randomUUID()) {
  const result = owner.json("POST", `${project.path}/exec`, { command, id });
  const interrupt = () => owner.json("POST", `${project.path}/exec/${id}/interrupt`);
  return { id, result, interrupt };
}

/** Resolves once a script has run `touch /tmp/reached`. */
const reached = () => vi.waitFor(() => project.run("rm /tmp/reached"), { timeout: 20_000 });

it.each([
  ["a sleep", "echo one; echo two >&2; touch /tmp/reached; sleep 600", "one\n", "two\n"],
  ["a chain", "echo é && touch /tmp/reached && sleep 600 || echo no", "é\n", ""],
  ["a loop", "for n in 1 2 3; do echo $n; [ $n = 2 ] && touch /tmp/reached && sleep 600; done", "1\n2\n", ""],
  ["a function", "f() { echo in; touch /tmp/reached; sleep 600; }; echo out; f", "out\nin\n", ""],
  ["another shell", "echo out; bash -c 'echo in; touch /tmp/reached; sleep 600'", "out\nin\n", ""],
  ["a loop that never waits", "echo one; touch /tmp/reached; while true; do seq 99 > /tmp/n; done", "one\n", ""],
  ["the app's tests", "echo one; touch /tmp/reached; tests", "one\n", ""],
])("interrupts %s, keeps what was printed, and runs no more", async (_, script, stdout, stderr) => {
  const { result, interrupt } = start(`${script}; echo late > late.txt`);
  await reached();
  await interrupt();
  expect(await result).toEqual({ stdout, stderr, exitCode: 130 });
  expect((await project.exec(`${AFTER_THE_QUEUE}; test -e late.txt`)).exitCode).toBe(1);
});

it.each(["deploy --force", "git init /tmp/repo"])(
  "never starts a waiting `%s`, and leaves the one before it running",
  async (command) => {
    const first = start("touch /tmp/reached; tests");
    await reached();
    const second = start(`touch /tmp/reached; ${command}`);
    await reached();
    await second.interrupt();
    expect((await second.result).exitCode).toBe(130);
    expect((await owner.requestJson("POST", `${project.path}/exec`, { command: "ls", id: first.id })).status).toBe(409);
    await first.interrupt();
    await first.result;
    await project.run(`${AFTER_THE_QUEUE}; test ! -e /tmp/repo`);
    expect(await owner.json("GET", `${project.path}/live/releases`)).toEqual({ releases: [] });
  },
);

it("does not run a command whose interrupt came first", async () => {
  await owner.json("POST", `${project.path}/exec/overtaken/interrupt`);
  expect(await start("echo ran", "overtaken").result).toEqual({ stdout: "", stderr: "", exitCode: 130 });
});

it("gives a result again by its id, while the command runs and afterwards", async () => {
  const { id, result, interrupt } = start("echo one; touch /tmp/reached; sleep 600");
  await reached();
  const ask = () => owner.json("GET", `${project.path}/exec/${id}`);
  const during = ask();
  await interrupt();
  expect([await during, await ask()]).toEqual([await result, await result]);
  expect((await owner.request(`${project.path}/exec/unknown`)).status).toBe(404);
});

it.each([
  "printf 'a\\nb\\n' | while read line; do echo \"<$line>\"; ls server; done",
  "printf '\\xff\\x00é' | base64 | base64 -d | od -c; echo é | wc -c; echo é | tee /tmp/t | cat - /tmp/t",
  "ls /usr/bin | wc -l; type ls; which lint; missing; cat missing",
  "echo a b | xargs -n1 echo; find server -name '*.ts' -exec wc -l {} +; timeout 0.01 sleep 600; echo $?",
  "set -e; grep -c capsule server/index.ts; logs --help | head -1; false; echo no",
  "echo {1..9} | sed 's/1/x/' | awk '{ print $1 }'; env | grep HOME; exit 7",
])("runs `%s` the same with an id as without", async (script) => {
  expect(await start(script).result).toEqual(await project.exec(script));
});

it("shares its directory and variables with commands that have no id", async () => {
  await start("cd server; export KEPT=yes").result;
  expect(await project.run("echo $PWD $KEPT; cd ..")).toBe("/app/server yes\n");
});

it("runs a script with no loop to its end after its client has left, and stops one that loops", async () => {
  const leave = new AbortController();
  const abandon = (command: string) =>
    owner
      .request(`${project.path}/exec`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ command }),
        signal: leave.signal,
      })
      .then((response) => response.text())
      .catch(() => {});
  // It stands for a long command, such as `tests`.
  const untilGo = `awk 'BEGIN { while (system("test -e /tmp/go")) for (n = 0; n < 20000; n++); }'`;
  const replies = [
    abandon(`touch /tmp/begun; ${untilGo} && touch /tmp/ended`),
    abandon("while true; do touch /tmp/alive; sleep 0.05; done"),
  ];
  const eventually = (command: string) => vi.waitFor(() => project.run(command), { timeout: 20_000 });
  await eventually("test -e /tmp/begun -a -e /tmp/alive");
  leave.abort();
  await Promise.all(replies);
  await eventually("rm -f /tmp/alive; sleep 0.5; test ! -e /tmp/alive");
  await eventually("touch /tmp/go; test -e /tmp/ended");
});
