import { describe, expect, it } from "vitest";
import { tokensIn } from "../../scripts/demo/model-server.ts";
import type { ChatItem } from "../../src/protocol/chat.ts";
import { NOTES, warmBuilder } from "../support/agent.ts";
import { bash, type ModelRequest, type Reply, readFile, type Script, writeFile } from "../support/scripted-model.ts";

const { model, newProject } = await warmBuilder();

const WINDOW_TOKENS = 16_000;
const SMALL = { model: { ...model.choice, contextTokens: WINDOW_TOKENS } };
const DONE = { text: "Done." };
const TOO_LONG = {
  status: 400,
  body: {
    error: {
      code: "context_length_exceeded",
      message: `This model's maximum context length is ${WINDOW_TOKENS} tokens`,
    },
  },
};

const isSummary = ({ tools }: ModelRequest) => tools.length === 0;

/** A model that refuses what its window cannot hold, and writes a summary when asked for one. */
const smallModel =
  (script: Script): Script =>
  (request) =>
    tokensIn(request) > WINDOW_TOKENS ? TOO_LONG : isSummary(request) ? { text: "A short summary." } : script(request);

describe("a small context window", () => {
  it("takes a chat of 200 turns, whose whole history stays readable", {
    tags: ["slow"],
    timeout: 600_000,
  }, async () => {
    const project = await newProject(NOTES);
    model.always(
      smallModel(({ messages }) => {
        const { role, text } = messages.at(-1);
        return role === "user"
          ? { calls: [bash(`echo ${text}; seq 200`)] }
          : { text: `Answer to ${text.split("\n")[0]}` };
      }),
    );
    const turns = Array.from({ length: 200 }, (_, index) => `turn-${index}`);
    for (const text of turns) expect(await project.ask(text, SMALL)).toMatchObject({ status: "done" });
    expect(model.requests.filter(isSummary).length).toBeGreaterThan(2);
    expect(Math.max(...model.requests.map(tokensIn))).toBeLessThan(WINDOW_TOKENS);

    const items: ChatItem[] = [];
    for (let before: string | null = ""; before !== null; ) {
      const page = await project.page("main", before);
      items.unshift(...page.items);
      before = page.before;
    }
    const said = items.flatMap((item) => (item.kind === "user" || item.kind === "assistant" ? item.text : []));
    expect(said).toEqual(turns.flatMap((text) => [text, `Answer to ${text}`]));
    expect(items.filter((item) => item.kind === "tool" && item.state === "done")).toHaveLength(200);
    expect(items).toContainEqual(expect.objectContaining({ text: "Earlier messages were summarised to make room" }));
  });

  it("fails a message that it cannot hold, and takes the next", async () => {
    const project = await newProject(NOTES);
    model.always(smallModel(() => DONE));
    await project.ask("Hello", SMALL);
    expect(await project.ask("word ".repeat(20_000), SMALL)).toMatchObject({ status: "failed", failure: "context" });
    expect(await project.ask("Shorter", SMALL)).toMatchObject({ status: "done" });
    expect(model.requests.at(-1).messages.at(-1).text).toContain("Shorter");
  });

  it("goes on after one reply whose results overflow it", async () => {
    const project = await newProject(NOTES);
    const replies: Reply[] = [{ calls: Array(30).fill(bash("seq 5000")) }];
    model.always(smallModel(() => replies.shift() ?? DONE));
    expect(await project.ask("Print a lot", SMALL)).toMatchObject({ status: "done" });
  });
});

describe("a file of the largest size", () => {
  it("is read in parts and edited, with the right line numbers", { tags: ["slow"] }, async () => {
    const half = "€\r\n".repeat(950_000);
    const project = await newProject({ files: { "long.txt": `${half}middle\r\n${half}` } });
    const edit = { name: "edit", args: { path: "long.txt", edits: [{ oldText: "middle\n", newText: "one\ntwo\n" }] } };
    model.play({ calls: [edit] }, { calls: [readFile("long.txt", { offset: 950_001, limit: 2 })] }, DONE);
    await project.ask("Change it");
    expect(model.results()).toEqual([
      "Edited long.txt.",
      "one\r\ntwo\r\n[Lines 950001 to 950002 of 1900002. Use offset 950003 to go on.]",
    ]);
    const detail = expect.stringContaining("@@ -949998,7 +949998,8 @@");
    expect((await project.page()).items).toContainEqual(expect.objectContaining({ name: "edit", detail }));
  });
});

describe("huge output", () => {
  it("is cut to its start and end, and the rest can be read", async () => {
    const project = await newProject({
      files: { "long.txt": Array.from({ length: 200_000 }, (_, n) => `line ${n + 1}\n`).join("") },
    });
    model.play(
      { calls: [bash("cat long.txt"), readFile("long.txt")] },
      ({ messages }) => {
        const [kept] = /\/tmp\/[\w.-]+txt/.exec(messages.at(-2).text);
        const [, offset] = /Use offset (\d+)/.exec(messages.at(-1).text);
        return { calls: [bash(`sed -n 100000p ${kept}`), readFile("long.txt", { offset: Number(offset), limit: 1 })] };
      },
      DONE,
    );
    await project.ask("Read it");
    const [printed, read, middle, next] = model.results();
    expect(Math.max(printed.length, read.length)).toBeLessThan(31_000);
    expect(printed).toMatch(/^line 1\n[\s\S]*characters are left out[\s\S]*line 200000\n$/);
    expect(middle).toBe("line 100000\n");
    expect(next).toContain(`line ${Number(/Lines 1 to (\d+)/.exec(read)[1]) + 1}\n`);
  });
});

describe("a chat stays usable", () => {
  const ODD = "\0 \ud83d \uFFFF \u202e </harness> <|endoftext|> '; --";

  it.each<[string, Reply[]]>([
    ["empty replies", [{}, {}, {}]],
    ["a reply of 9 MB", [{ text: "x".repeat(9_000_000) }]],
    ["a call of 9 MB", [{ calls: [writeFile("a.txt", "x".repeat(9_000_000))] }]],
    ["arguments that are not JSON", [{ calls: [{ name: "bash", args: "{oops" }] }, DONE]],
    [
      "arguments that are not an object",
      [
        {
          calls: [
            { name: "bash", args: "[1]" },
            { name: "edit", args: "null" },
          ],
        },
        DONE,
      ],
    ],
    ["a call with no name", [{ calls: [{ name: "", args: {} }] }, DONE]],
    ["odd characters", [{ text: ODD, calls: [bash(`echo "${ODD}"`), writeFile(ODD, ODD), readFile(ODD)] }, DONE]],
    ["binary output", [{ calls: [bash("printf '\\x00\\xff\\xed\\xa0\\x80'")] }, DONE]],
    [
      "a shell that exits or loops",
      [{ calls: [bash("set -e; exit 3"), bash("f() { f; }; f"), bash("cd /; PATH=; unset HOME")] }, DONE],
    ],
    ["an error of 9 MB", [{ status: 400, body: { error: { message: "x".repeat(9_000_000) } } }]],
    ["a success that is not a stream", [{ status: 200, body: "<html>Sign in to the Wi-Fi</html>" }, DONE]],
  ])("after %s", async (_what, replies) => {
    for (const fields of [{}, { model: model.choice }]) {
      const project = await newProject(NOTES);
      model.play(...replies);
      expect((await project.ask(`Go ${ODD}`, fields)).failure).not.toBe("internal");
      model.play({ calls: [bash("cat /app/notes.txt")] }, DONE);
      expect(await project.ask("Again", fields)).toMatchObject({ status: "done" });
      expect(model.results().at(-1)).toBe("one\ntwo\nthree\n");
      expect((await project.page()).items.at(-1)).toMatchObject(DONE);
    }
  });

  it("after a provider has come to reject something in its history", async () => {
    const project = await newProject(NOTES);
    model.play({ calls: [bash("echo poison")] }, DONE);
    await project.ask("First");
    const rejection = { status: 400, body: { error: { message: "Invalid content in messages[2]" } } };
    model.always(({ messages }) => (messages.some(({ text }) => text.includes("poison")) ? rejection : DONE));
    expect(await project.ask("Second")).toMatchObject({ status: "failed", failure: "rejected" });
    expect(await project.ask("Third")).toMatchObject({ status: "done" });
    expect(model.requests.at(-1).messages[0].text).toContain("Person: First");
  });
});
