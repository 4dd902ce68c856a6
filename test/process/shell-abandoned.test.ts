import { expect, it } from "vitest";
import { NOTES, until, warmBuilder } from "../support/agent.ts";

const { owner } = await warmBuilder();
const project = await owner.createProject(NOTES);

/** Starts a command, and closes the connection once it has begun. */
async function abandon(command: string, id?: string): Promise<void> {
  const leave = new AbortController();
  const reply = owner.request(`${project.path}/exec`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ id, command: `touch /tmp/begun; ${command}` }),
    signal: leave.signal,
  });
  const ended = reply.then((response) => response.text()).catch(() => {});
  await until(() => project.run("rm /tmp/begun"));
  leave.abort();
  await ended;
}

it("stops an endless loop whose client has left", async () => {
  await abandon("while true; do touch /tmp/alive; sleep 0.05; done");
  await until(() => project.run("rm -f /tmp/alive; sleep 0.5; test ! -e /tmp/alive"));
});

it("lets a client that named its command come back for the result", async () => {
  const id = crypto.randomUUID();
  await abandon("sleep 3; cat notes.txt; exit 3", id);
  const result = await owner.json("GET", `${project.path}/exec/${id}`);
  expect(result).toEqual({ stdout: "one\ntwo\nthree\n", stderr: "", exitCode: 3 });
});

it("gives a long output whole after a long wait", { tags: ["slow"] }, async () => {
  const result = await project.exec(`sleep 2.5; yes '"😀' | head -100000; echo done >&2`);
  expect(result).toEqual({ stdout: '"😀\n'.repeat(100_000), stderr: "done\n", exitCode: 0 });
});
