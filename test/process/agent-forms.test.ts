import { expect, it } from "vitest";
import { NOTES, startBuilder, until } from "../support/agent.ts";
import { askFor, bash, FOREVER, writeFile } from "../support/scripted-model.ts";

const { model, product, owner, newProject, hasKept } = await startBuilder({ MAX_RUNS: "1" });

const SECRET = "a value that nobody may read 7c1f";
const FORM = {
  why: "To send texts",
  questions: [{ text: "Who gets them?", choices: ["Everyone", "Staff"] }],
  secrets: [{ name: "SMS_KEY", where: "Under Keys", link: "https://sms.example/keys" }],
  hosts: ["API.sms.example"],
  connect: ["payments"],
};
const heard = () => model.requests.at(-1).messages.flatMap(({ role, text }) => (role === "user" ? text : []));

/** A project whose run waits for `FORM`. The model then says "Done" to everything. */
async function waiting(...alongside) {
  const project = await newProject(NOTES);
  model.play({ calls: [askFor(FORM), ...alongside] }, { text: "Done" }, { text: "Done" }, { text: "Done" });
  const run = await project.ask("Send texts", { forms: true });
  expect(run.status).toBe("needs_answer");
  const answer = (body = {}, key?) =>
    project.request("POST", `/runs/${run.id}/answer`, { formId: run.form.id, ...body }, key);
  return { project, run, answer };
}

it("waits for a form through a crash, goes on once, and tells the model only that the secret is set", async () => {
  const { project, run, answer } = await waiting(writeFile("a.txt", "a"));
  expect(run.form).toMatchObject({ ...FORM, hosts: ["api.sms.example"] });
  await product.crashAndRestart();
  expect(await project.runOf(run.id)).toMatchObject({ status: "needs_answer", form: run.form });
  expect(model.requests).toHaveLength(1);

  const tab = await project.watch();
  await project.call("PUT", "/secrets/SMS_KEY", { value: SECRET });
  await project.call("PUT", "/allowed-hosts", { hosts: ["api.sms.example"] });
  const body = { answers: [`Staff, with ${SECRET}`] };
  expect((await (await answer(body, null)).json()).error.code).toBe("model_key_required");
  expect((await Promise.all([answer(body), answer(body)])).map(({ status }) => status)).toEqual([202, 202]);
  expect(await project.settled(run.id)).toMatchObject({ status: "done", changes: [{ path: "a.txt" }] });
  expect([(await answer(body)).status, (await answer({ skip: true })).status]).toEqual([202, 409]);

  expect(model.requests).toHaveLength(2);
  expect(heard().at(-1)).not.toContain("changed_files");
  expect(heard().at(-1)).toContain(
    "Who gets them?\n  Staff, with [redacted]\nThe secret SMS_KEY is set.\nThe host api.sms.example is allowed.\nPayments is not connected.",
  );
  const page = await project.page();
  expect(page.items.map(({ kind }) => kind)).toEqual(["user", "tool", "tool", "notice", "assistant"]);
  expect(JSON.stringify([page, tab.events, model.requests, product.output()])).not.toContain(SECRET);
  tab.close();
});

it("holds no run slot and no other chat while it waits", async () => {
  const { project, run, answer } = await waiting();
  expect((await (await newProject(NOTES)).ask("Elsewhere")).status).toBe("done");
  const { id: chatId } = await project.call("POST", "/chats", {});
  expect((await project.ask("In another chat", { chatId, forms: true })).status).toBe("done");
  await answer({ skip: true });
  expect((await project.settled(run.id)).status).toBe("done");
  expect(heard().at(-1)).toMatch(/skipped the form.*\(no answer\).*SMS_KEY is not set.*Do not ask again/s);
});

it("tells the model which files changed while it waited, and keeps them out of its own changes", async () => {
  const { project, run, answer } = await waiting(writeFile("mine.txt", "mine"));
  const { id: chatId } = await project.call("POST", "/chats", {});
  model.play({ calls: [writeFile("other.txt", "other")] }, { text: "Done" }, { calls: [askFor(FORM)] }, { text: "Ok" });
  await project.ask("In another chat", { chatId });
  await project.write({ "notes.txt": "saved" });
  await answer();
  const again = await project.settled(run.id);
  expect(heard().at(-1)).toMatch(/<changed_files>\n.*\nnotes.txt\nother.txt\n<\/changed_files>$/);
  expect(again.changes.map(({ path }) => path)).toEqual(["mine.txt"]);

  await project.call("POST", `/versions/${again.versions.before}/restore`, {});
  await answer({ formId: again.form.id });
  expect(await project.settled(run.id)).toMatchObject({ status: "done", changes: [] });
  expect(heard().at(-1)).toContain("\nmine.txt\nnotes.txt\nother.txt\n");
});

it("closes the form at Stop, and shows it again at Continue without asking the model", async () => {
  const { project, run, answer } = await waiting();
  const stopped = await project.call("POST", `/runs/${run.id}/stop`, { pauseQueue: true });
  expect([stopped.status, stopped.form, (await answer()).status]).toEqual(["stopped", undefined, 409]);
  await project.call("POST", `/runs/${run.id}/resume`, {});
  expect(await project.settled(run.id)).toMatchObject({ status: "needs_answer", form: run.form });
  expect(model.requests).toHaveLength(1);
  await answer({ answers: ["Staff"] });
  expect((await project.settled(run.id)).status).toBe("done");
});

it("keeps queued messages behind a form, and lets one that is written in its place go first", async () => {
  const project = await newProject(NOTES);
  const asking = Promise.withResolvers();
  model.play({ text: "Hm", pause: asking.promise, calls: [askFor(FORM)] }, { text: "Fine" }, { text: "Done" });
  const first = await project.send("Send texts", { forms: true });
  const queued = await project.send("Then make it blue", { forms: true });
  asking.resolve(undefined);
  expect((await project.settled(first)).status).toBe("needs_answer");
  expect((await project.runOf(queued)).status).toBe("queued");

  await project.send("No texts after all", { forms: true });
  await project.settled(queued);
  expect(heard()).toEqual(["Send texts", "No texts after all", "Then make it blue"]);
  expect(await project.runOf(first)).toMatchObject({ status: "stopped", failure: "steered" });
});

it("never makes a program wait that does not know of forms", async () => {
  const project = await newProject(NOTES);
  const asking = Promise.withResolvers();
  const asks = { calls: [askFor(FORM)] };
  model.play({ ...asks, text: "Hm", pause: asking.promise }, asks, { text: "Done" });
  await project.send("From the page", { forms: true });
  const fromProgram = await project.send("From a program");
  asking.resolve(undefined);
  expect((await project.settled(fromProgram)).status).toBe("done");
  expect(model.requests.map(({ tools }) => tools.includes("ask"))).toEqual([true, false, false]);
});

it("shows a form that a crash came just after", async () => {
  const project = await newProject(NOTES);
  model.play({ calls: [askFor(FORM), bash("sleep 600")] }, { text: "Never", pause: FOREVER });
  const runId = await project.send("Send texts", { forms: true });
  await until(async () =>
    expect((await project.page()).items.map(({ state }) => state)).toEqual([undefined, "done", "running"]),
  );
  await product.crashAndRestart();
  await project.call("POST", `/runs/${runId}/resume`, {});
  expect((await project.settled(runId)).status).toBe("needs_answer");
  expect(model.requests).toHaveLength(1);
  await owner.request(project.path, { method: "DELETE" });
});

it("tells the model what is wrong with a form, and shows one at a time", async () => {
  const project = await newProject(NOTES);
  const hosts = (count: number) => Array.from({ length: count }, (_, index) => `h${index}.example`);
  const wrong: [object, string][] = [
    [{}, "The form is empty"],
    [{ secrets: [{ name: "A", link: "javascript:alert(1)" }] }, "Give an https address"],
    [{ secrets: [{ name: "A", link: "https://stripe.com@other.example/" }] }, "Give an https address"],
    [{ secrets: [{ name: "my key" }] }, "A name holds"],
    [{ secrets: [{ name: "A" }, { name: "A" }] }, "Ask for each once"],
    [{ hosts: ["*.example.com"] }, "no scheme, path or wildcard"],
    [{ hosts: hosts(7) }, "at most 6"],
  ];
  const calls = [...wrong.map(([form]) => form), { hosts: hosts(6) }, FORM];
  model.play({ calls: calls.map((form) => askFor({ why: "Because", ...form })) });
  expect((await project.ask("Ask", { forms: true })).form.hosts).toEqual(hosts(6));
  const results = (await project.page()).items.slice(1).map(({ detail }) => detail);
  const wanted = [...wrong.map(([, words]) => words), "The form is shown", "One form is shown at a time"];
  expect(results).toEqual(wanted.map((words) => expect.stringContaining(words)));
});

it("refuses a key of no known shape where a question asks for one", async () => {
  const project = await newProject(NOTES);
  const questions = [{ text: "Which sheet?" }, { text: "What is your auth token?" }];
  model.play({ calls: [askFor({ why: "To read it", questions })] }, { text: "Done" });
  const { id, form } = await project.ask("Read it", { forms: true });
  const answer = (answers) => project.request("POST", `/runs/${id}/answer`, { formId: form.id, answers });
  const word = "9f86d081884c7d659a2feaa0c55ad015";
  expect([(await answer(["", word])).status, (await answer([word, "I have none"])).status]).toEqual([400, 202]);
  await project.settled(id);
});

it("refuses a key as the answer to a question, and warns of one in a program's message", async () => {
  const key = `sk_test_${"4eC39HqLyjWD".repeat(2)}`;
  const { project, run, answer } = await waiting();
  expect((await (await answer({ answers: [key] })).json()).error.message).toContain("looks like a Stripe key");
  expect((await answer({ answers: ["a", "b"] })).status).toBe(400);
  expect([(await project.runOf(run.id)).status, hasKept(key)]).toEqual(["needs_answer", false]);

  const sent = await project.ask(`Use ${key}`);
  expect(sent).toMatchObject({ text: `Use ${key}`, warnings: [expect.stringContaining("seems to hold a Stripe key")] });
});
