import { sha256Hex } from "../lib/digest.ts";
import { findKeys } from "../lib/pasted-keys.ts";
import { withoutSecret, withoutSecrets } from "../lib/redact.ts";
import { connectedServices } from "../operations/setup/connected.ts";
import { secretsOf } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { AnswerBody, Form } from "../protocol/forms.ts";
import { SERVICE_TITLES } from "../protocol/setup-names.ts";
import { changedPaths } from "../workspace/diff.ts";
import type { AgentHost } from "./host.ts";
import type { Notice, RunRecord } from "./records/runs.ts";

const DO_WITHOUT =
  "Do not ask again for what was left out. Choose sensibly or do without it, and say that Publish lists what is missing.";

const ASKS_FOR_KEY = /(?:key|secret|token|password|credential)s?\b/i;
const MAX_PATHS = 30;

/** Stores the form that a run is to wait for. A restart may repeat the call. */
export async function holdForm({ project, runs }: AgentHost, record: RunRecord, form: Form): Promise<void> {
  const { progress } = record;
  if (progress.form && progress.form.id !== form.id)
    throw new Error("One form is shown at a time, so this one was not. Ask for the rest after the answer");
  if (form.connect.length > 0 && (await project.target()) === "lakebed")
    throw new Error("The target is Lakebed, which has no built-in mail, payments or AI. Ask for a secret and a host");
  progress.form = form;
  await runs.save(record);
}

export const digestOfAnswer = (answer: AnswerBody): string => sha256Hex(JSON.stringify(answer));

function checkAnswers({ questions }: Form, answers: string[]): void {
  if (answers.length > questions.length) throw new ApiError("bad_request", "answers: There are more than questions");
  for (const [index, answer] of answers.entries()) {
    const { text = "", choices = [] } = questions[index] ?? {};
    // A model may ask for a key as a question, and the answer is then that key alone.
    const [key] = choices.includes(answer) ? [] : findKeys(answer, ASKS_FOR_KEY.test(text) ? "KEY" : undefined);
    if (key)
      throw new ApiError(
        "bad_request",
        `answers[${index}]: This looks like ${key.what}, and the model would read it. Send it as a message, to keep it as a secret`,
      );
  }
}

/** Adds to an answer what people and other chats have changed since its form was shown. The caller saves the record. */
export async function noteChangesSinceForm(
  { versions }: AgentHost,
  { progress }: RunRecord,
  now: string,
): Promise<void> {
  const { turn, askedAt, form } = progress;
  if (askedAt === undefined || form || turn.kind !== "notice") return;
  progress.askedAt = undefined;
  const paths = changedPaths(await versions.source(askedAt), await versions.source(now));
  if (paths.length === 0) return;
  const more = paths.length > MAX_PATHS ? [`and ${paths.length - MAX_PATHS} more`] : [];
  const heading = "Others changed, restored or removed these while you waited. Read one again before you change it.";
  turn.prompt += `\n<changed_files>\n${[heading, ...paths.slice(0, MAX_PATHS), ...more].join("\n")}\n</changed_files>`;
}

/** What the model is told of an answer. Of secrets, hosts and connections, that is how the project now stands. */
export async function answerNotice(
  { project }: AgentHost,
  form: Form,
  { answers, skip }: AnswerBody,
  modelKey = "",
): Promise<Notice> {
  checkAnswers(form, answers);
  const grants = await project.grants();
  const connected = await connectedServices(project);
  const said = withoutSecrets(skip ? [] : answers, secretsOf(grants)).map((text) =>
    withoutSecret(text.toWellFormed(), modelKey),
  );
  const part = (isGiven: boolean, subject: string, state: string) => ({
    isGiven,
    line: `${subject} is ${isGiven ? "" : "not "}${state}.`,
  });
  const parts = [
    ...form.questions.map(({ text }, index) => ({
      isGiven: Boolean(said[index]),
      line: `${text}\n  ${said[index] || "(no answer)"}`,
    })),
    ...form.secrets.map(({ name }) => part(Object.hasOwn(grants.env, name), `The secret ${name}`, "set")),
    ...form.hosts.map((host) => part(grants.allowedHosts.includes(host), `The host ${host}`, "allowed")),
    ...form.connect.map((name) => part(connected[name], SERVICE_TITLES[name], "connected")),
  ];
  const verb = skip ? "skipped" : "answered";
  const detail = parts.map(({ line }) => line).join("\n");
  const advice = parts.every(({ isGiven }) => isGiven) ? "Go on." : DO_WITHOUT;
  return { text: `The form was ${verb}`, detail, prompt: `The person ${verb} the form.\n${detail}\n${advice}` };
}
