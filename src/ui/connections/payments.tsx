import { useSignal } from "@preact/signals";
import type { PaymentsConnection } from "../../protocol/payments.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { withoutField } from "../lib/refusal.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import { StillCharged } from "../payments/still-charged.tsx";
import type { PaneProps } from "../project/project-store.ts";

const KEYS_PAGE = "https://dashboard.stripe.com/apikeys";

function Standing({ mode, webhook }: PaymentsConnection) {
  const isLacking = webhook?.state === "unreachable" || webhook?.state === "failed";
  return (
    <>
      <p>
        {mode === "live"
          ? "Stripe is connected with a live key, so the live app takes real money."
          : "Stripe is connected with a test key, so no real money moves, and anyone can pay with a test card. A live key ends test subscriptions, and leaves all else that was bought."}{" "}
        {webhook?.state === "registered" && "Its webhook is registered."}
        {webhook?.state === "waiting" && "Its webhook is registered when you deploy."}
      </p>
      {isLacking && (
        <Notice tone={webhook.state === "failed" ? "warning" : "info"}>
          There is no webhook. {webhook.reason?.replace(/\.?$/, ".")} Payments still count, since the app asks Stripe
          about them. Refunds and renewals may take 15 minutes to show.
        </Notice>
      )}
    </>
  );
}

/** Connects the live app to Stripe, with one key. */
export function PaymentsSetup({ project, onConnected }: PaneProps & { onConnected?(): void }) {
  const where = { id: project.id };
  const state = project.state.value;
  const revision = `${state?.live?.url} ${project.revisions.grants.value}`;
  const connection = useResource("GET /v1/projects/{id}/connections/payments", where, revision);
  const known = connection.value.value;
  const [key, isReplacing, hasPassed] = [useSignal(""), useSignal(false), useSignal(false)];
  const isOwner = project.role.value === "owner";
  const [saving, testing] = [useTask(), useTask()];

  const save = () =>
    saving.run(async () => {
      // A request whose reply was lost may have been done, so the state is read again either way.
      await api("PUT /v1/projects/{id}/connections/payments", { ...where, body: { key: key.value } }).finally(
        connection.load,
      );
      key.value = "";
      isReplacing.value = hasPassed.value = false;
      testing.error.value = undefined;
      onConnected?.();
    });
  const test = () =>
    testing.run(async () => {
      hasPassed.value = false;
      connection.value.value = await api("POST /v1/projects/{id}/connections/payments/test", where);
      hasPassed.value = true;
    });
  const disconnect = () =>
    ask({
      title: "Disconnect Stripe?",
      text: (
        <>
          The live app can then take no payment, and hears of none.
          <StillCharged id={project.id} />
        </>
      ),
      action: "Disconnect",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/connections/payments", where).finally(connection.load),
    });
  function toggle() {
    isReplacing.value = !isReplacing.value;
  }

  const hint = (
    <>
      Copy it from{" "}
      <a href={KEYS_PAGE} target="_blank" rel="noreferrer">
        Stripe's API keys
      </a>
      . Begin with a test key. The app's code and the agent never see it.
    </>
  );
  return (
    <div class="stack">
      {known?.isConnected && <Standing {...known} />}
      {known?.isConnected === false && (
        <p class="muted">Preview has a pretend checkout. The live app takes no payment until Stripe is connected.</p>
      )}
      {known?.isConnected && (
        <div class="row wrap">
          <Button label="Test payments" busy={testing.busy.value} onClick={test}>
            Test
          </Button>
          {isOwner && (
            <>
              <Button variant="quiet" aria-pressed={isReplacing.value} onClick={toggle}>
                Replace key
              </Button>
              <Button variant="quiet" label="Disconnect Stripe" onClick={disconnect}>
                Disconnect
              </Button>
            </>
          )}
          <small role="status">{hasPassed.value && "Stripe accepts the key."}</small>
        </div>
      )}
      {known && !isOwner && <p class="muted">Only the project's owner can change this.</p>}
      {known && isOwner && (!known.isConnected || isReplacing.value) && (
        <Form class="stack" onSubmit={save}>
          <Field
            label="Stripe secret key"
            type="password"
            autocomplete="new-password"
            placeholder="sk_test_…"
            required
            value={key}
            hint={hint}
            problem={saving.error.value && withoutField(saving.error.value)}
          />
          <div class="row">
            <Button type="submit" busy={saving.busy.value}>
              Connect Stripe
            </Button>
          </div>
        </Form>
      )}
      <Problem text={testing.error.value ?? connection.error.value} />
    </div>
  );
}
