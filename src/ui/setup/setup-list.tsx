import { useSignal } from "@preact/signals";
import { Check, Circle, TriangleAlert } from "lucide-preact";
import { useEffect, useId } from "preact/hooks";
import type { Setup, SetupItem, SetupTest, SetupTestBody } from "../../protocol/setup.ts";
import { SERVICE_TITLES, titleOfItem } from "../../protocol/setup-names.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { withoutField } from "../lib/refusal.ts";
import { type Resource, useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps, ProjectStore } from "../project/project-store.ts";
import { Connection } from "./connection.tsx";
import { SecretField } from "./secret-field.tsx";

type ItemProps = PaneProps & { item: SetupItem };

const STATES = {
  ready: { Icon: Check, label: "Ready", tone: "accent" },
  missing: { Icon: TriangleAlert, label: "Missing", tone: "warning" },
  optional: { Icon: Circle, label: "Optional", tone: "" },
};

/** It follows builds, secrets, hosts and connections, in every tab. */
export function useSetup({ id, state, revisions }: ProjectStore): Resource<Setup> {
  const { build, target } = state.value ?? {};
  const revision = [build?.serving, build?.ok, target, revisions.grants.value].join();
  return useResource("GET /v1/projects/{id}/setup", { id }, revision);
}

/** Takes a secret's value, or the host of the address in one. */
function Mend({ project, item: { kind, name } }: ItemProps) {
  const typed = useSignal("");
  const task = useTask();
  const isSecret = kind === "secret";
  const save = () =>
    task.run(async () => {
      const value = typed.value.trim();
      await (isSecret ? project.setSecret(name, value) : project.allowHosts([value]));
      typed.value = "";
    });
  const field = { value: typed, required: true, problem: task.error.value && withoutField(task.error.value) };
  return (
    <Form class="inline-form" onSubmit={save}>
      {isSecret ? (
        <SecretField label={`Value of ${name}`} {...field} />
      ) : (
        <Field label={`Host of the address in ${name}`} placeholder="hooks.example.com" {...field} />
      )}
      <Button type="submit" busy={task.busy.value}>
        {isSecret ? "Set" : "Allow"}
      </Button>
    </Form>
  );
}

function connectionOf({ kind }: SetupItem) {
  if (kind === "accounts") return "mail";
  return kind === "mail" || kind === "payments" || kind === "ai" ? kind : undefined;
}

function Item({ project, item, hasMailItem }: ItemProps & { hasMailItem: boolean }) {
  const { kind, name, state, note, usedAt } = item;
  const { Icon, label, tone } = STATES[state];
  const titleId = useId();
  const task = useTask();
  const result = useSignal<SetupTest>();
  const connection = connectionOf(item);
  const isUnderMail = kind === "accounts" && hasMailItem;
  useEffect(() => {
    result.value = undefined;
  }, [project.revisions.grants.value]);

  const test = () =>
    task.run(async () => {
      result.value = undefined;
      const body = { kind, name } as SetupTestBody;
      result.value = await api("POST /v1/projects/{id}/setup/test", { id: project.id, body });
    });
  const title = titleOfItem(item).replace(/^The/, "the");
  return (
    <li aria-labelledby={titleId}>
      <div class="row wraps">
        <h3 id={titleId}>{kind === "secret" || kind === "host" ? <code>{name}</code> : titleOfItem(item)}</h3>
        <span class={`badge ${tone}`}>
          <Icon /> {label}
        </span>
        <div class="row end">
          {kind === "host" && state === "missing" && (
            <Button label={`Allow ${name}`} onClick={() => task.run(() => project.allowHosts([name]))}>
              Allow
            </Button>
          )}
          {!connection && (
            <Button label={`Test ${title}`} busy={task.busy.value} onClick={test}>
              Test
            </Button>
          )}
        </div>
      </div>
      <small>
        {kind !== connection && note} {usedAt && `Used at ${usedAt}.`}{" "}
        {isUnderMail && `It needs only ${SERVICE_TITLES.mail}, below.`}
      </small>
      {connection && !isUnderMail && <Connection project={project} name={connection} />}
      {(kind === "secret" || kind === "secret_host") && state !== "ready" && <Mend project={project} item={item} />}
      <div role="status">
        {result.value && <Notice tone={result.value.ok ? "info" : "warning"}>{result.value.text}</Notice>}
      </div>
      <Problem text={task.error.value} />
    </li>
  );
}

function summaryOf({ builds, items }: Setup): string {
  if (!builds) return "The app does not build, so what it uses is not known.";
  if (items.length === 0) return "The app uses no accounts, mail, payments, AI, secrets or other hosts.";
  const missing = items.filter(({ state }) => state === "missing").length;
  if (missing === 0) return "Nothing is missing.";
  return `${missing} of ${items.length} ${missing === 1 ? "is" : "are"} missing. You can deploy all the same, and add the rest later.`;
}

const optionalLast = (a: SetupItem, b: SetupItem) => Number(a.state === "optional") - Number(b.state === "optional");

export const SetupList = ({ project, setup }: PaneProps & { setup: Resource<Setup> }) => (
  <Section title="What the app uses" text={setup.value.value && summaryOf(setup.value.value)}>
    <Loaded resource={setup} label="Reading the app">
      {({ items, notes }) => (
        <>
          <ul class="setup">
            {items.toSorted(optionalLast).map((item) => (
              <Item
                key={`${item.kind} ${item.name}`}
                project={project}
                item={item}
                hasMailItem={items.some(({ kind }) => kind === "mail")}
              />
            ))}
          </ul>
          {notes.map((note) => (
            <small key={note}>{note}</small>
          ))}
        </>
      )}
    </Loaded>
  </Section>
);
