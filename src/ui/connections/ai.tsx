import { useSignal } from "@preact/signals";
import { FlaskConical, Pencil, Unplug } from "lucide-preact";
import { counted } from "../../lib/words.ts";
import type { AiConnectionBody, AiStatus, AiTest } from "../../protocol/ai.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import { modelName, providerName } from "../models/catalog.ts";
import type { PaneProps } from "../project/project-store.ts";
import { AiForm } from "./ai-form.tsx";

const NOT_CONNECTED =
  "No model is connected, so Preview gives pretend replies and the live app's AI fails. The app uses a key of its own, and never the chat's.";

const money = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const dollarsOf = (dollars: number) => (dollars > 0 && dollars < 0.01 ? "under $0.01" : money.format(dollars));

function Connected({ status: { model, price, today, visitorCalls } }: { status: AiStatus }) {
  const spent = ({ dollars, capDollars, calls }: AiStatus["today"]["live"]) =>
    `${dollarsOf(dollars)} of ${dollarsOf(capDollars)}, in ${counted(calls, "call")}`;
  const facts = {
    Model: model && `${modelName(model)} at ${providerName(model)}`,
    "Live app today": spent(today.live),
    "Preview today": spent(today.preview),
    "Each visitor": `${counted(visitorCalls, "call")} a day`,
  };
  return (
    <>
      <ul class="rows ai-facts">
        {Object.entries(facts).map(([name, value]) => (
          <li key={name}>
            <span class="muted">{name}</span> <span>{value}</span>
          </li>
        ))}
      </ul>
      {!price && <Notice tone="warning">The builder no longer offers this model. Choose another.</Notice>}
      {price?.source === "assumed" && (
        <Notice tone="info">
          This model's price is not known, so the cap counts ${price.input} in and ${price.output} out for a million
          tokens.
        </Notice>
      )}
    </>
  );
}

export function AiSetup({ project }: PaneProps) {
  const { id } = project;
  const resource = useResource("GET /v1/projects/{id}/connections/ai", { id }, project.revisions.grants.value);
  const isEditing = useSignal(false);
  const tested = useSignal<AiTest>();
  const testing = useTask();
  const isOwner = project.role.value === "owner";
  const status = resource.value.value;

  async function save(body: AiConnectionBody) {
    resource.value.value = await api("PUT /v1/projects/{id}/connections/ai", { id, body });
    [isEditing.value, tested.value] = [false, undefined];
  }
  const test = () =>
    testing.run(async () => {
      tested.value = undefined;
      await resource.load();
      tested.value = await api("POST /v1/projects/{id}/connections/ai/test", { id });
    });
  const disconnect = () =>
    ask({
      title: "Disconnect the model?",
      text: "The key and the limits are forgotten, and the live app's AI stops at once.",
      action: "Disconnect",
      danger: true,
      async run() {
        await api("DELETE /v1/projects/{id}/connections/ai", { id });
        tested.value = undefined;
        await resource.load();
      },
    });

  const controls = (
    <>
      <div class="row wraps">
        <Button icon={FlaskConical} label="Test the model" busy={testing.busy.value} onClick={test}>
          Test
        </Button>
        <Button icon={Pencil} label="Change the model or its limits" onClick={() => (isEditing.value = true)}>
          Change
        </Button>
        <Button icon={Unplug} label="Disconnect the model" onClick={disconnect}>
          Disconnect
        </Button>
      </div>
      <p role="status">{tested.value?.ok ? tested.value.message : undefined}</p>
      <Problem text={testing.error.value ?? (tested.value?.ok ? undefined : tested.value?.message)} />
    </>
  );

  function body(status: AiStatus) {
    if (isOwner && (isEditing.value || !status.isConnected)) {
      const cancel = status.isConnected ? () => (isEditing.value = false) : undefined;
      return <AiForm status={status} save={save} onCancel={cancel} />;
    }
    return (
      <>
        {status.isConnected && <Connected status={status} />}
        {isOwner ? controls : <p class="muted">Only the project's owner can change this.</p>}
      </>
    );
  }

  const text = status?.isConnected ? "Spend is an estimate, and the day goes by UTC." : NOT_CONNECTED;
  return (
    <div class="stack">
      {status && <p class="muted">{text}</p>}
      <Loaded resource={resource} label="Loading the app's model">
        {body}
      </Loaded>
    </div>
  );
}
