import { useSignal } from "@preact/signals";
import { CircleCheck, Clock, X } from "lucide-preact";
import { isLoopback } from "../../lib/sites.ts";
import type { Domain } from "../../protocol/domains.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Copyable } from "../components/copyable.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";
import { withTakeOver } from "./take-over.ts";

const STATES: Record<Domain["state"], string> = {
  needs_proof: "Step 1 of 2: prove that it is yours",
  needs_pointing: "Step 2 of 2: point it here",
  works: "Works",
};

/** People paste an address as often as they type a name. */
const hostnameIn = (typed: string) => typed.trim().replace(/^https?:\/\/|\/$/gi, "");

const ProofStep = ({ proof }: Domain) => (
  <>
    <p class="muted">Where this domain's DNS is managed, add a TXT record with this name and this value.</p>
    <Copyable text={proof.name} label="Copy the record's name" />
    <Copyable text={proof.value} label="Copy the record's value" />
  </>
);

const PointingStep = ({ hostname }: Domain) => (
  <p class="muted">
    On Cloudflare, add {hostname} to the builder's Worker under Settings, Domains & Routes, as a Custom Domain. That
    makes its DNS record and its certificate. Elsewhere, add{" "}
    {isLoopback(location.href) ? "a DNS record for the server" : `a CNAME record to ${location.hostname}, the server`}{" "}
    in front of the builder, and have that pass the name on.
  </p>
);

interface RowProps {
  domain: Domain;
  check(): Promise<unknown>;
  remove(): void;
}

function DomainRow({ domain, check, remove }: RowProps) {
  const { hostname, state, problem } = domain;
  const task = useTask();
  return (
    <li class="domain stack">
      <div class="row wraps">
        {state === "works" ? <CircleCheck /> : <Clock />}
        <span class="name">
          {hostname} <small role="status">{STATES[state]}</small>
        </span>
        <Button label={`Check ${hostname}`} busy={task.busy.value} onClick={() => task.run(check)}>
          Check
        </Button>
        <Button variant="quiet" icon={X} label={`Remove ${hostname}`} onClick={remove} />
      </div>
      {state === "needs_proof" && <ProofStep {...domain} />}
      {state === "needs_pointing" && <PointingStep {...domain} />}
      {problem && <Notice tone="warning">{problem}. A change to DNS can take some minutes to show.</Notice>}
      <Problem text={task.error.value} />
    </li>
  );
}

export function Domains({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/live/domains", { id: project.id }, project.state.value);
  const typed = useSignal("");
  const task = useTask();
  const check = (hostname: string) =>
    withTakeOver((confirm) =>
      api("PUT /v1/projects/{id}/live/domains/{hostname}", { id: project.id, hostname, body: { confirm } }).finally(
        list.load,
      ),
    );
  const add = () =>
    task.run(async () => {
      await check(hostnameIn(typed.value) || "-");
      typed.value = "";
    });
  const remove = (hostname: string) =>
    ask({
      title: `Remove ${hostname}?`,
      text: "Links to it stop working. Guests who have known the app only by this name start anew at its other address.",
      action: "Remove",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/live/domains/{hostname}", { id: project.id, hostname }).then(list.load),
    });
  return (
    <Section
      title="Custom domains"
      text="The first one that works becomes the app's address, and visitors move with it."
    >
      <ul class="rows">
        {list.value.value?.domains.map((domain) => (
          <DomainRow
            key={domain.hostname}
            domain={domain}
            check={() => check(domain.hostname)}
            remove={() => remove(domain.hostname)}
          />
        ))}
      </ul>
      <Form class="inline-form" onSubmit={add}>
        <Field label="Domain" placeholder="shop.example.com" required value={typed} problem={task.error.value} />
        <Button type="submit" busy={task.busy.value}>
          Add domain
        </Button>
      </Form>
      <Problem text={list.error.value} />
    </Section>
  );
}
