import { type Signal, signal } from "@preact/signals";
import { useId, useMemo } from "preact/hooks";
import { type PastedKey, replaceKeys } from "../../lib/pasted-keys.ts";
import { Button } from "../components/button.tsx";
import { Choices } from "../components/choices.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Problem } from "../components/notice.tsx";
import { api, messageOf } from "../lib/api.ts";
import { withoutField } from "../lib/refusal.ts";
import { useTask } from "../lib/task.ts";
import { catalog } from "../models/catalog.ts";
import type { ProjectStore } from "../project/project-store.ts";
import { notSecrets, wantedSecret } from "./drafts.ts";

type Use = "payments" | "ai" | "secret" | "none";

/** The project that a message's keys go to. */
export interface KeyPlace {
  /** It is made for the message, and is removed with its keys if that cannot be sent. */
  isNew?: boolean;
  mayConnect: boolean;
  /** The secrets that are set, by name, and the connections, as `#name`. */
  taken(): Promise<string[]>;
}

export const keyPlaceOf = ({ id, role, state }: ProjectStore): KeyPlace => ({
  mayConnect: role.value === "owner" && state.value?.target !== "lakebed",
  async taken() {
    const [{ names }, payments, ai] = await Promise.all([
      api("GET /v1/projects/{id}/secrets", { id }),
      api("GET /v1/projects/{id}/connections/payments", { id }),
      api("GET /v1/projects/{id}/connections/ai", { id }),
    ]);
    return [...names, ...(payments.isConnected ? ["#payments"] : []), ...(ai.isConnected ? ["#ai"] : [])];
  },
});

/** A message without its keys, and the call that stores them. That comes before the message is sent. */
export interface Cleaned {
  text: string;
  saveKeys(projectId: string): Promise<void>;
}

export interface Offer {
  text: string;
  keys: PastedKey[];
  mayConnect: boolean;
  taken: string[];
  /** `undefined` when the person backs out. */
  resolve(cleaned: Cleaned | undefined): void;
}

interface Row extends Omit<PastedKey, "name"> {
  uses: Use[];
  use: Signal<Use>;
  name: Signal<string>;
  modelId: Signal<string>;
}

const LABELS: Record<Use, string> = {
  payments: "Connect the app's payments with it",
  ai: "Connect the app's AI with it",
  secret: "Keep it as a secret",
  none: "It is no secret: send it as it is",
};

const providerOf = ({ service }: Pick<Row, "service">) =>
  catalog.value.value?.providers.find(({ id }) => id === service);

function rowOf(key: PastedKey, mayConnect: boolean): Row {
  const connection: Use[] = key.service === "stripe" ? ["payments"] : providerOf(key) ? ["ai"] : [];
  const uses: Use[] = [...(mayConnect ? connection : []), "secret", "none"];
  // Google's keys also serve its maps and much else.
  const first = key.service === "google" || key.name === wantedSecret.peek() ? undefined : uses[0];
  return { ...key, uses, use: signal(first ?? "secret"), name: signal(key.name), modelId: signal("") };
}

const placeOf = ({ use, name }: Row) => (use.value === "secret" ? name.value : `#${use.value}`);

const wordsFor = ({ use, name }: Row) =>
  use.value === "secret"
    ? `[the secret ${name.value}]`
    : `[a key, now connected to ${use.value === "ai" ? "ctx.ai" : "ctx.payments"}]`;

function save(id: string, row: Row): Promise<unknown> {
  const { use, name, value, modelId } = row;
  const provider = providerOf(row)?.id;
  if (use.value === "payments") return api("PUT /v1/projects/{id}/connections/payments", { id, body: { key: value } });
  if (use.value === "ai" && provider) {
    const body = { key: value, model: { provider, id: modelId.value } };
    return api("PUT /v1/projects/{id}/connections/ai", { id, body });
  }
  return api("PUT /v1/projects/{id}/secrets/{name}", { id, name: name.value, body: { value } });
}

function ModelField({ row }: { row: Row }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>The app's model</label>
      <select
        id={id}
        required
        value={row.modelId.value}
        onChange={(event) => {
          row.modelId.value = event.currentTarget.value;
        }}
      >
        <option value="">Choose one</option>
        {providerOf(row)?.models.map((model) => (
          <option key={model.id} value={model.id}>
            {model.name}
          </option>
        ))}
      </select>
    </div>
  );
}

function KeyRow({ row, isTaken }: { row: Row; isTaken: boolean }) {
  const { what, value, uses, use, name } = row;
  return (
    <Choices
      legend={
        <>
          This looks like {what}: <code>{value.slice(0, Math.min(8, value.length / 3))}…</code>
        </>
      }
      options={uses.map((each) => ({ value: each, label: LABELS[each] }))}
      value={use.value}
      onChange={(next) => {
        use.value = next;
      }}
    >
      {use.value === "ai" && <ModelField row={row} />}
      {use.value === "secret" && (
        <Field
          label="Secret's name"
          required
          maxLength={128}
          pattern="[A-Za-z_]\w*"
          mismatch="Use letters, digits and _, and start with no digit"
          hint={name.value === "SMTP_URL" && "The built-in mail does not read this. It uses the builder's own setting."}
          value={name}
        />
      )}
      {isTaken && <small class="interrupted">This replaces the one that the project has, in the live app too.</small>}
    </Choices>
  );
}

export function KeyOffer({ offer }: { offer: Offer }) {
  const { text, keys, mayConnect, taken, resolve } = offer;
  const rows = useMemo(() => keys.map((key) => rowOf(key, mayConnect)), [offer]);
  const task = useTask();
  const kept = rows.filter(({ use }) => use.value !== "none");

  async function saveKeys(projectId: string) {
    for (const row of kept) {
      await save(projectId, row).catch((error) => {
        throw new Error(`The message was not sent, since its key was not saved: ${withoutField(messageOf(error))}`);
      });
    }
  }
  const accept = () =>
    task.run(async () => {
      if (new Set(kept.map(placeOf)).size < kept.length) throw new Error("Two keys would be kept in the same place.");
      for (const row of rows) if (!kept.includes(row)) notSecrets.add(row.value);
      resolve({ text: replaceKeys(text, kept, wordsFor), saveKeys });
    });

  const verb = kept.some((row) => taken.includes(placeOf(row))) ? "Replace and send" : "Save and send";
  return (
    <Dialog title="Keep this out of the chat?" onClose={() => resolve(undefined)}>
      <Form class="stack" onSubmit={accept}>
        <p class="muted">The model and the project's members read a message. They get only the name of a saved key.</p>
        {rows.map((row) => (
          <KeyRow key={row.value} row={row} isTaken={kept.includes(row) && taken.includes(placeOf(row))} />
        ))}
        <Problem text={task.error.value} />
        <footer>
          <Button onClick={() => resolve(undefined)}>Cancel</Button>
          <Button type="submit" variant="primary">
            {kept.length > 0 ? verb : "Send as it is"}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
