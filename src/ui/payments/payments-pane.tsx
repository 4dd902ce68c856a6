import { useSignal } from "@preact/signals";
import { RefreshCw, X } from "lucide-preact";
import type { AppKind } from "../../protocol/data.ts";
import type { PaymentsOverview } from "../../protocol/payments.ts";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { Section } from "../components/section.tsx";
import { ShowMore } from "../components/show-more.tsx";
import { PaymentsSetup } from "../connections/payments.tsx";
import { AppSwitch, paneOfApp } from "../data/app-switch.tsx";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";
import { CheckoutRow } from "./checkout-row.tsx";
import { StuckHooks } from "./stuck-hooks.tsx";
import { type PaymentsStore, usePayments } from "./use-payments.ts";

const EMPTY = "Ask the agent to sell something, once or by subscription. Each checkout then shows here.";
const MARKS = {
  pretend: "Preview's payments are pretend. No money moves.",
  test: "Stripe is in test mode. No real money moves, and anyone can pay with a test card.",
};

function Checkouts({
  payments,
  overview: { checkouts, next },
}: {
  payments: PaymentsStore;
  overview: PaymentsOverview;
}) {
  return (
    <>
      <ul class="rows">
        {checkouts.map((checkout) => (
          <CheckoutRow key={checkout.id} payments={payments} checkout={checkout} />
        ))}
      </ul>
      {next !== undefined && (
        <ShowMore label="Show older">
          <Older payments={payments} before={next} />
        </ShowMore>
      )}
    </>
  );
}

function Older({ payments, before }: { payments: PaymentsStore; before: number }) {
  const { where, query, revision } = payments;
  const older = useResource(
    "GET /v1/projects/{id}/apps/{app}/payments",
    { ...where, query: { ...query, before } },
    revision,
  );
  return (
    <Loaded resource={older} label="Loading older payments">
      {(overview) => <Checkouts payments={payments} overview={overview} />}
    </Loaded>
  );
}

function AppPayments({ project, app }: PaneProps & { app: AppKind }) {
  const [typed, search] = [useSignal(""), useSignal("")];
  const sought = typed.value.trim() && search.value;
  const payments = usePayments(project, app, sought);
  const { mode } = payments.overview.value.value ?? {};
  function find() {
    search.value = typed.value.trim();
  }

  function content(overview: PaymentsOverview) {
    const isEmpty = overview.checkouts.length === 0;
    if (isEmpty && !sought && mode) return <Placeholder title="No payments yet" text={EMPTY} />;
    return (
      <div class="jobs payments">
        <div class="settings">
          {!mode && (
            <Section title="Stripe">
              <PaymentsSetup project={project} onConnected={payments.overview.load} />
            </Section>
          )}
          <StuckHooks payments={payments} overview={overview} />
          {(!isEmpty || sought) && (
            <Section title="Checkouts">
              <Form class="inline-form" onSubmit={find}>
                <Field label="Email, reference or id, in full" type="search" maxLength={300} value={typed} />
                <Button type="submit">Find</Button>
              </Form>
              {isEmpty ? <p class="muted">None has that.</p> : <Checkouts payments={payments} overview={overview} />}
            </Section>
          )}
        </div>
      </div>
    );
  }

  return (
    <>
      <header class="pane-bar">
        <AppSwitch project={project} />
        {app === "live" && mode && (
          <div class="row end">
            <Button variant="quiet" icon={RefreshCw} busy={payments.isBusy("sync")} onClick={payments.sync}>
              Ask Stripe
            </Button>
          </div>
        )}
      </header>
      {mode && mode !== "live" && <Notice tone="info">{MARKS[mode]}</Notice>}
      <Problem
        text={payments.problem.value}
        action={<Button variant="quiet" icon={X} label="Dismiss" onClick={payments.dismiss} />}
      />
      <Loaded resource={payments.overview} label="Loading the payments">
        {content}
      </Loaded>
    </>
  );
}

export const PaymentsPane = paneOfApp(AppPayments);
