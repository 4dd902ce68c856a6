import { CircleAlert } from "lucide-preact";
import { formatMoney } from "../../protocol/money.ts";
import type { HookCallInfo, PaymentsOverview } from "../../protocol/payments.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import type { PaymentsStore } from "./use-payments.ts";

export const timeOf = (at: number): string => formatTime(new Date(at).toISOString());

function causeOf({ state, hook, error }: HookCallInfo): string | null {
  if (state === "undone") return "It has run, but the data was then restored from before that.";
  return state === "no-hook" ? `The app has no payments.${hook}. This runs once it does.` : error;
}

function StuckHook({ payments, call }: { payments: PaymentsStore; call: HookCallInfo }) {
  const { id, hook, reference, cents, currency, at, state, tries, nextTryAt } = call;
  const skip = () =>
    ask({
      title: `Skip this ${hook}?`,
      text: "The app never hears of it, so put its data right yourself. No money moves.",
      action: "Skip",
      danger: true,
      run: () =>
        api("DELETE /v1/projects/{id}/apps/{app}/payment-hooks/{hook}", { ...payments.where, hook: id }).finally(
          payments.overview.load,
        ),
    });
  return (
    <li>
      <CircleAlert class="error" />
      <div class="about">
        <p>
          <strong>{hook}</strong> {formatMoney(cents, currency)} <code>{reference}</code>
        </p>
        <p class="facts">
          <small>{timeOf(at)}</small>
          {state === "failed" && <small>{tries === 1 ? "1 try" : `${tries} tries`}</small>}
          {Boolean(nextTryAt) && <small>Next try {timeOf(nextTryAt ?? 0)}</small>}
        </p>
        <p class="error">{causeOf(call)}</p>
        <div class="row actions">
          {state !== "no-hook" && (
            <Button busy={payments.isBusy(`retry ${id}`)} onClick={() => payments.retry(id)}>
              {state === "undone" ? "Run again" : "Retry"}
            </Button>
          )}
          <Button variant="quiet" onClick={skip}>
            Skip
          </Button>
        </div>
      </div>
    </li>
  );
}

export function StuckHooks({ payments, overview }: { payments: PaymentsStore; overview: PaymentsOverview }) {
  const { stuck, stuckCount } = overview;
  const { project, app } = payments;
  if (stuckCount === 0) return null;
  // The agent reads the errors itself, where a live app's personal values are masked.
  const askToFix = () =>
    project.askToFix(
      `Payment hooks of ${app === "live" ? "the live app" : "Preview"} have failed. This command shows why:`,
      app === "live" ? "logs --live" : "logs",
    );
  const actions = (
    <>
      {stuck.some(({ state }) => state === "failed") && (
        <Button variant="quiet" busy={project.chat.asking.busy.value} onClick={askToFix}>
          Fix
        </Button>
      )}
      {stuckCount > 1 && stuck.some(({ state }) => state !== "no-hook") && (
        <Button busy={payments.isBusy("retry undefined")} onClick={() => payments.retry()}>
          Run all
        </Button>
      )}
    </>
  );
  const shown = stuckCount > stuck.length ? ` These are the first ${stuck.length} of ${stuckCount}.` : "";
  return (
    <Section
      title="Stuck hooks"
      actions={actions}
      text={`These have happened, and the app's data does not show them yet.${shown}`}
    >
      <ul class="rows">
        {stuck.map((call) => (
          <StuckHook key={call.id} payments={payments} call={call} />
        ))}
      </ul>
    </Section>
  );
}
