import { describe, expect, it } from "vitest";
import { NOTES, until, warmBuilder } from "../support/agent.ts";
import { calling, delta, END, finish, piece, saying, stream, usage } from "../support/completions.ts";
import { bash, type Reply, type Script, writeFile } from "../support/scripted-model.ts";

const { model, newProject } = await warmBuilder();
const project = await newProject(NOTES);

const DONE = { text: "Done." };
const _ = undefined;

/** Sends a message in a new chat, and gives what came of it. */
async function play(replies: (Reply | Script)[], fields: object = { model: model.choice }) {
  const { id: chatId } = await project.call("POST", "/chats", {});
  model.play(...replies);
  const run = await project.ask("Go", { chatId, ...fields });
  const { items } = await project.page(chatId);
  const textsOf = (kind: string) => items.flatMap((item) => (item.kind === kind && "text" in item ? item.text : []));
  const ran = items.flatMap((item) => (item.kind === "tool" && item.state === "done" ? item.subject : []));
  return { run, ran, said: textsOf("assistant"), notices: textsOf("notice"), chatId };
}

const [ONE, TWO] = ['echo "{é}"', "echo two"];
const [A, B] = [ONE, TWO].map((command) => JSON.stringify({ command }));
const [A1, A2, B1, B2] = [A.slice(0, 14), A.slice(14), B.slice(0, 14), B.slice(14)];
const BOTH = [piece(0, "a", "bash", A), piece(1, "b", "bash", B)];
const whole = (id: string, args: string) => ({ id, type: "function", function: { name: "bash", arguments: args } });
const MESSAGE = { choices: [{ message: { content: null, tool_calls: [whole("a", A), whole("b", B)] } }] };

describe("calls run", () => {
  it.each<[string, Reply]>([
    ["that end with stop", stream(...BOTH, finish("stop"), END)],
    ["that end with no reason", stream(...BOTH, END)],
    ["that end with their usage alone", stream(...BOTH, usage(900, 9))],
    ["that end with a reason of the server's own", stream(...BOTH, finish("eos"), END)],
    ["with a reason after each", calling(BOTH[0], finish("tool_calls"), BOTH[1])],
    ["that all have index 0", calling(piece(0, "a", "bash", A), piece(0, "b", "bash", B))],
    ["with one index and no ids", calling(piece(0, "", "bash", A), piece(0, "", "bash", B))],
    [
      "with no index",
      calling(piece(_, "a", "bash", A1), piece(_, _, _, A2), piece(_, "b", "bash", ""), piece(null, null, null, B)),
    ],
    ["that share an id", calling(piece(0, "a", "bash", A), piece(1, "a", "bash", B))],
    [
      "that are interleaved",
      calling(piece(0, "a", "bash", A1), piece(1, "b", "bash", B1), piece(0, _, _, A2), piece(1, _, _, B2)),
    ],
    [
      "whose name and a new id are in each chunk",
      calling(
        piece(0, "a", "bash", A1),
        piece(0, "x", "bash", A2),
        piece(1, "b", "bash", B1),
        piece(1, "y", "bash", B2),
      ),
    ],
    [
      "whose index grows with each chunk",
      calling(piece(0, "a", "bash", A1), piece(1, _, _, A2), piece(2, "b", "bash", B1), piece(3, _, _, B2)),
    ],
    [
      "whose name comes late, or in pieces",
      calling(piece(0, "a", _, A), piece(0, _, "bash", ""), piece(1, "b", "ba", ""), piece(1, _, "sh", B)),
    ],
    ["whose name is adorned", calling(piece(0, "a", "functions.bash", A), piece(1, "b", "Bash<|channel|>json", B))],
    [
      "whose arguments are an object, or are encoded twice",
      calling(piece(0, "a", "bash", JSON.parse(A)), piece(1, "b", "bash", JSON.stringify(B))),
    ],
    [
      "whose arguments have {} before or after them",
      calling(piece(0, "a", "bash", "{}"), piece(0, _, _, A1), piece(0, _, _, A2), BOTH[1], piece(1, _, _, "{}")),
    ],
    [
      "whose arguments so far are in each chunk",
      calling(piece(0, "a", "bash", A1), piece(0, _, _, A), piece(1, "b", "bash", `${B1}"}`), piece(1, _, _, B)),
    ],
    [
      "that are summed up at the end",
      calling(...BOTH, piece(0, "a", "bash", JSON.stringify(A)), piece(2, "b", "bash", B)),
    ],
    ["among comments and pings", calling(": busy\r\n\r\n", BOTH[0], "data: ping\n\n", { choices: null }, BOTH[1])],
    ["among blank ones", stream(delta({ function_call: { name: "", arguments: "" } }), ...BOTH, END)],
    ["in a reply that is not streamed", { status: 200, body: MESSAGE }],
    ["in the oldest form", calling(...[A, B].map((args) => delta({ function_call: whole("", args).function })))],
    [
      "that are written as tagged JSON",
      saying([A, B].map((args) => `<tool_call>\n{"name": "bash", "arguments": ${args}}\n</tool_call>`).join("\n")),
    ],
    [
      "that are written as Qwen does",
      saying(
        `<tool_call>\n<function=bash>\n<parameter=command>\n${ONE}\n</parameter>\n</function>\n</tool_call>\n` +
          `<function=bash>\n<parameter=command>\n${TWO}\n</parameter>\n</function>\n</tool_call>`,
      ),
    ],
    [
      "that are written as GLM does",
      saying(
        [ONE, TWO]
          .map((text) => `<tool_call>bash<arg_key>command</arg_key><arg_value>${text}</arg_value></tool_call>`)
          .join(""),
      ),
    ],
    [
      "that are written as MiniMax does",
      saying(
        `<minimax:tool_call>\n${[ONE, TWO].map((text) => `<invoke name="bash">\n<parameter name="command">${text}</parameter>\n</invoke>`).join("\n")}\n</minimax:tool_call>`,
      ),
    ],
    [
      "that are written as bare JSON",
      saying(`\`\`\`json\n{"name": "bash", "arguments": ${A}}\n{"name": "bash", "parameters": ${B}}\n\`\`\``),
    ],
    [
      "that are written in the protocol's own wrappers",
      saying(JSON.stringify({ tool_calls: [whole("a", A), whole("b", B)] })),
    ],
    [
      "that are written in the tags that listed the tools",
      saying([A, B].map((args) => `<tools>\n{"name": "bash", "arguments": ${args}}\n</tools>`).join("\n")),
    ],
    [
      "once, that come both as text and as calls",
      calling(delta({ content: `<tool_call>{"name":"bash","arguments":${A}}</tool_call>` }), ...BOTH),
    ],
  ])("%s", async (_how, reply) => {
    const { run, ran, said } = await play([reply, DONE]);
    expect([run.status, ran, said, model.results()], run.error).toEqual([
      "done",
      [ONE, TWO],
      ["Done."],
      ["{é}\n", "two\n"],
    ]);
  });

  it("that are written as text, with their text and types intact, over the Responses API too", async () => {
    const content = '  <think>a</think>\n"</parameter>" \\n $&\n';
    const call = (name: string, args: object) =>
      `<function=${name}>\n${Object.entries(args)
        .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
        .join("")}</function>`;
    const text = [
      "I will write it.",
      call("write_file", { path: "a.txt", content }),
      call("write_file", { path: "b.txt", content: 12 }),
      call("edit", { path: "b.txt", edits: '[{"oldText":"2","newText":"3"}]' }),
    ].join("\n");
    expect((await play([{ text }, DONE], {})).said).toEqual(["I will write it.", "Done."]);
    expect([await project.read("a.txt"), await project.read("b.txt")]).toEqual([content, "13"]);
  });

  it("with ids of their own, when every reply has the same", async () => {
    await play([calling(piece(0, "call_0", "bash", A)), calling(piece(0, "call_0", "bash", B)), DONE]);
    const ids = model.requests[2].messages.flatMap((message) => (message.role === "assistant" ? message.callIds : []));
    expect(ids).toEqual(["call_0", expect.stringMatching(/^[a-z\d]{9}$/)]);
  });

  it("and go back with Gemini's signature", async () => {
    const signed = { ...whole("a", A), extra_content: { google: { thought_signature: "c2ln" } } };
    await play([calling(delta({ tool_calls: [signed] })), DONE]);
    expect(model.requests[1].body.messages).toContainEqual(expect.objectContaining({ tool_calls: [signed] }));
  });

  it("from a server that never marks an end, once it has shown that twice", { tags: ["slow"] }, async () => {
    const { run, ran } = await play([stream(...BOTH), stream(...BOTH), stream(delta({ content: "Done." }))]);
    expect([run.status, ran, run.usage.steps]).toEqual(["done", [ONE, TWO], 2]);
  });
});

describe("no call runs", () => {
  const WRITTEN = `<tool_call>{"name":"bash","arguments":${A}}</tool_call>`;

  // These run side by side, since each waits for its retry.
  const waiting = new Map<string, Reply>();
  it.concurrent.each<[string, Reply]>([
    ["from a stream that just closes", stream(...BOTH)],
    ["from a stream that ends within a call", stream(BOTH[0], piece(1, "b", "bash", B1), END)],
    ["from a stream with a damaged chunk", calling(piece(0, "a", "bash", A1), 'data: {"choi\n\n', piece(0, _, _, A2))],
    ["from a stream that the server aborts", stream(...BOTH, finish("abort"), END)],
    ["before an error", stream(...BOTH, { error: { code: 502, message: "Gone" } }, END)],
    ["before an error in a choice", calling(...BOTH, { choices: [{ error: { code: 529, message: "Busy" } }] })],
    ["before an error event", stream(...BOTH, "event: error\ndata: Overloaded\n\n", END)],
  ])("%s, which is asked for again", async (how, reply) => {
    const own = await newProject(NOTES);
    waiting.set(how, reply);
    model.always(({ messages }) => {
      const first = waiting.get(messages[0].text);
      waiting.delete(messages[0].text);
      return first ?? DONE;
    });
    const run = await own.ask(how, { model: model.choice });
    const { items } = await own.page();
    expect([run.status, run.usage.steps, items.at(-1)]).toMatchObject(["done", 1, DONE]);
    expect(items.filter((item) => item.kind === "tool" && item.state !== "interrupted")).toEqual([]);
  });

  it.each<[string, Reply | Script, RegExp]>([
    ["that hit the limit", stream(...BOTH, finish("length"), finish("stop"), END), /output limit/],
    ["that hit it by another name", stream(...BOTH, finish("max_tokens"), END), /output limit/],
    [
      "that hit it unannounced",
      ({ body }) => stream(...BOTH, finish("tool_calls"), usage(900, Number(body.max_tokens)), END),
      /output limit/,
    ],
    ["that is written as text, and hit it", saying(WRITTEN, "length"), /output limit/],
    ["that is written in part", saying(WRITTEN.slice(0, 50)), /could not be read/],
    ["that is written with a made-up result", saying(`${WRITTEN}\nThat printed é.`), /could not be read/],
    ["that is written for no known tool", saying(WRITTEN.replace("bash", "zsh")), /could not be read/],
    ["that is written in tokens", saying("<|tool_calls_section_begin|><|tool_call_begin|>"), /could not be read/],
    [
      "that follows words as JSON",
      saying(`Next:\n\`\`\`\n{"name":"bash","arguments":${A}}\n\`\`\``),
      /could not be read/,
    ],
    ["that follows words on their line", saying(`Next. {"name":"bash","arguments":${A}}`), /could not be read/],
    ["that is written as Python", saying('```tool_code\nbash(command="ls")\n```'), /could not be read/],
    ["that follows a stray fence", saying("I will mend the ``` mark.\n<tool_call>\n{bash"), /could not be read/],
    ["that the server announces and drops", saying("I will run it.", "tool_calls"), /could not be read/],
    ["that the server fails on", { status: 400, body: { error: { code: "tool_use_failed" } } }, /could not be read/],
    ["that is in the reasoning", stream(delta({ reasoning_content: WRITTEN }), finish("stop"), END), /no answer/],
    ["whose arguments are empty", calling(piece(0, "a", "bash", "")), /command/],
    ["whose arguments lack their end", calling(piece(0, "a", "bash", A1)), /Invalid arguments/],
  ])("%s, and the model is told", async (_how, reply, told) => {
    const { run, ran } = await play([reply, DONE]);
    expect([run.status, ran, model.requests[1]?.messages.at(-1).text]).toEqual([
      "done",
      [],
      expect.stringMatching(told),
    ]);
  });

  it.each([
    ["an example", `Use \`<think>\`, or a </think> or <tool_call> tag:\n\n\`\`\`\n<think>\n${WRITTEN}\n\`\`\``],
    [
      "in other kinds of code",
      `\`\`${WRITTEN}\`\`\n~~~\n${WRITTEN}\n~~~\n\`\`\`\`\n\`\`\`\n${WRITTEN}\n\`\`\`\n\`\`\`\``,
    ],
    ["indented", `It looks like this:\n\n    ${WRITTEN}`],
    ["quoted", `A file told me to run this, and I did not:\n\n> ${WRITTEN}`],
    [
      "only named",
      'It reads <function=name> tags and [TOOL_CALLS] too, and hides "<think>" (</think>).\n- <thought> is next',
    ],
    ["of the app's own API", 'Send this:\n```json\n{"name": "get_weather", "arguments": {"city": "Oslo"}}\n```'],
  ])("that is %s, and the answer stays whole", async (_how, text) => {
    expect(await play([saying(text)])).toMatchObject({ run: { status: "done" }, ran: [], said: [text] });
  });
});

describe("a run never ends as done", () => {
  it.each<[string, Reply, string]>([
    ["empty replies", { text: " \n" }, "rejected"],
    ["reasoning alone", stream(delta({ reasoning: "Hmm" }), finish("stop"), END), "rejected"],
    ["reasoning in tags alone", saying("<think>Hmm</think>\n"), "rejected"],
    ["reasoning that never closes", saying("<think>Hmm"), "rejected"],
    ["calls that cannot be read", saying("<tool_call>\n{bash: ls}"), "rejected"],
    ["replies that hit the limit", { calls: [writeFile("c.txt", "half of it")], cutOff: true }, "context"],
  ])("after %s, even when it is resumed", async (_what, reply, failure) => {
    const { run } = await play([reply, reply, reply]);
    expect(run).toMatchObject({ status: "failed", failure, verified: false, usage: { steps: 3 } });
    model.always(() => reply);
    await project.call("POST", `/runs/${run.id}/resume`);
    expect(await project.settled(run.id)).toMatchObject({ status: "failed", failure });
    expect(model.requests).not.toEqual([]);
  });

  it("but goes on after empty replies that have work between them", async () => {
    const { run, ran } = await play([{}, {}, { calls: [bash(TWO)] }, {}, {}, DONE], {});
    expect([run.status, ran]).toEqual(["done", [TWO]]);
  });

  it.each<[string, Reply, string]>([
    ["a body of 200", { status: 200, body: { error: { code: 402, message: "Pay" } } }, "quota"],
    ["a chunk", stream({ object: "error", message: "The model `x` does not exist." }, END), "bad_model"],
    ["a field of its own", stream('error: {"code":401,"message":"No"}\n\n', END), "bad_key"],
    ["a reason", stream(delta({ content: "I" }), finish("content_filter"), END), "rejected"],
  ])("after an error in %s", async (_where, reply, failure) => {
    expect((await play([reply])).run).toMatchObject({ status: "failed", failure });
  });
});

describe("reasoning stays out of the chat", () => {
  it.each<[string, Reply]>([
    ["in tags", saying("\n<think>\nA ``` and <tool_call>{\n</think>\n\nHello.")],
    [
      "in gpt-oss's channels",
      saying("<|channel|>analysis<|message|>Hmm<|end|><|start|>assistant<|channel|>final<|message|>Hello."),
    ],
    ["that the template opened", saying("Let me see.\n</think>\n\nHello.")],
    [
      "in a list of parts",
      stream(
        delta({ content: [{ type: "thinking", thinking: [{ type: "text", text: "Hmm" }] }] }),
        delta({ content: [{ type: "text", text: "Hello." }] }, "stop"),
      ),
    ],
  ])("%s", async (_how, reply) => {
    expect(await play([reply])).toMatchObject({ run: { status: "done" }, said: ["Hello."], notices: [] });
  });

  it("while it streams", async () => {
    const tab = await project.watch();
    const pause = Promise.withResolvers();
    model.play({ text: "<think>Private</think>Hello.\n<think>Private", pause: pause.promise });
    const runId = await project.send("Go");
    await until(() => expect(tab.items().at(-1)).toMatchObject({ text: "Hello.\n", state: "streaming" }));
    pause.resolve(undefined);
    await project.settled(runId);
    expect(JSON.stringify(tab.events)).not.toContain("Private");
    tab.close();
  });
});
