import { type Signal, signal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import type { Run } from "../../protocol/chat.ts";
import type { Form as AskedForm } from "../../protocol/forms.ts";
import { SERVICE_TITLES } from "../../protocol/setup-names.ts";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/checkbox.tsx";
import { Choices } from "../components/choices.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { withoutField } from "../lib/refusal.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";
import { Connection } from "../setup/connection.tsx";
import { SecretField } from "../setup/secret-field.tsx";

const UNSAVED = "A key above has not been saved. Press the button beside it first, or empty its field.";
const UNCHECKED = "The project's secrets had not loaded, so nothing was saved. Try again.";

interface QuestionProps {
  text: string;
  choices: string[];
  picked: Signal<string>;
  typed: Signal<string>;
}

/** Words of the person's own take the place of a choice. */
function Question({ text, choices, picked, typed }: QuestionProps) {
  if (choices.length === 0) return <Field label={text} value={typed} maxLength={2000} />;
  return (
    <Choices
      legend={text}
      options={choices.map((choice) => ({ value: choice, label: choice }))}
      value={typed.value.trim() ? undefined : picked.value}
      onChange={(choice) => {
        picked.value = choice;
        typed.value = "";
      }}
    >
      <Field label="Something else" value={typed} maxLength={2000} />
    </Choices>
  );
}

/** The model wrote the link, so its words are its real host. */
const Whereabouts = ({ where, link }: { where?: string; link?: string }) => (
  <>
    {where}{" "}
    {link && (
      <a href={link} target="_blank" rel="noopener noreferrer">
        {new URL(link).host}
      </a>
    )}
  </>
);

/** What the agent asks for. A secret goes to the project's own route, and the run is told only to go on. */
export function FormCard({ project, run, form }: PaneProps & { run: Run; form: AskedForm }) {
  const task = useTask();
  const connections = useRef<HTMLDivElement>(null);
  const known = useResource("GET /v1/projects/{id}/secrets", { id: project.id }, project.revisions.grants.value);
  const { questions, secrets, hosts } = useMemo(
    () => ({
      questions: form.questions.map((question) => ({ ...question, picked: signal(""), typed: signal("") })),
      secrets: form.secrets.map((secret) => ({ ...secret, value: signal("") })),
      hosts: form.hosts.map((host) => ({ host, isTicked: signal(true) })),
    }),
    [form.id],
  );
  const unallowed = hosts.filter(({ host }) => !project.state.value?.allowedHosts.includes(host));
  const ticked = unallowed.flatMap(({ host, isTicked }) => (isTicked.value ? host : []));
  const isSet = (name: string) => known.value.value?.names.includes(name) ?? false;
  const filled = secrets.filter(({ value }) => value.value.trim());
  const verbs = [filled.some(({ name }) => isSet(name)) && "Replace", ticked.length > 0 && "Allow"].filter(Boolean);

  const submit = () =>
    task.run(async () => {
      const keys = connections.current?.querySelectorAll<HTMLInputElement>("input[type=password]") ?? [];
      if ([...keys].some(({ value }) => value !== "")) throw new Error(UNSAVED);
      if (filled.length > 0 && !known.value.value) {
        await known.load();
        throw new Error(UNCHECKED);
      }
      for (const { name, value } of filled) await project.setSecret(name, value.value.trim());
      if (ticked.length > 0) await project.allowHosts(ticked);
      const answers = questions.map(({ picked, typed }) => typed.value.trim() || picked.value);
      await project.chat.answer(run, { formId: form.id, answers });
    });
  const skip = () => task.run(() => project.chat.answer(run, { formId: form.id, skip: true }));

  return (
    <section class="chat-form stack" aria-label="The agent asks">
      <p class="why">{form.why}</p>
      <div ref={connections} class="connections stack">
        {form.connect.map((name) => (
          <div key={name} class="stack">
            <h3>{SERVICE_TITLES[name]}</h3>
            <Connection project={project} name={name} />
          </div>
        ))}
      </div>
      {/* Enter in a field sends a form of one field. Only the button, which says so, allows or replaces anything. */}
      <Form class="stack" onSubmit={() => verbs.length === 0 && submit()}>
        {questions.map((question) => (
          <Question key={question.text} {...question} />
        ))}
        {questions.length > 0 && <small>The model reads your answers, so put no key or password in one.</small>}
        {secrets.map(({ name, value, where, link }) => (
          <div key={name} class="stack">
            <SecretField label={name} value={value} hint={<Whereabouts where={where} link={link} />} />
            {isSet(name) && (
              <Notice tone="warning">
                {name} is set already. A new value replaces it, in the live app too. Leave this empty to keep it.
              </Notice>
            )}
          </div>
        ))}
        {secrets.length > 0 && <small>A secret goes to the app's server. The model is told only that it is set.</small>}
        {hosts.map((entry) =>
          unallowed.includes(entry) ? (
            <Checkbox key={entry.host} label={`Let the app call ${entry.host}`} value={entry.isTicked} />
          ) : (
            <small key={entry.host}>The app may already call {entry.host}.</small>
          ),
        )}
        {unallowed.length > 0 && <small>The app can send its data and its secrets to a host that you allow.</small>}
        <Problem text={task.error.value && withoutField(task.error.value)} />
        <footer class="row end">
          <Button onClick={skip}>Skip</Button>
          <Button variant="primary" busy={task.busy.value} onClick={submit}>
            {verbs.length > 1 ? "Replace, allow and go on" : verbs[0] ? `${verbs[0]} and go on` : "Go on"}
          </Button>
        </footer>
      </Form>
    </section>
  );
}
