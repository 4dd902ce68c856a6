import { CircleCheck, CircleX, Clock, Repeat, Undo2 } from "lucide-preact";
import type { PretendAction } from "../../protocol/checkouts.ts";
import { decimalsOf, formatMoney } from "../../protocol/money.ts";
import type { CheckoutInfo } from "../../protocol/payments.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { api } from "../lib/api.ts";
import { timeOf } from "./stuck-hooks.tsx";
import type { PaymentsStore } from "./use-payments.ts";

interface RowProps {
  payments: PaymentsStore;
  checkout: CheckoutInfo;
}

type Payment = CheckoutInfo["payments"][number];

const STATES = {
  new: [Clock, "Not paid"],
  open: [Clock, "At Stripe"],
  processing: [Clock, "On its way"],
  paid: [CircleCheck, "Paid"],
  declined: [CircleX, "Declined"],
  expired: [CircleX, "Expired"],
} as const;

const REFUNDS = { asked: "Refunding", pending: "Refunding", done: "Refunded", failed: "Could not refund" };

const leftOf = ({ cents, refunds }: Payment) =>
  refunds.reduce((left, refund) => left - (refund.state === "failed" ? 0 : refund.cents), cents);

function standingOf({ state, subscription, payments: [payment] }: CheckoutInfo) {
  if (!subscription) return payment && leftOf(payment) === 0 ? ([Undo2, "Refunded"] as const) : STATES[state];
  const { status, endsAt, periodEnd, isCancelAsked } = subscription;
  if (status === "canceled") return [CircleX, "Ended"] as const;
  if (isCancelAsked) return [Clock, "Cancelling"] as const;
  if (status === "past_due") return [Clock, "Past due"] as const;
  return [Repeat, endsAt ? `Ends ${timeOf(endsAt)}` : `Renews ${timeOf(periodEnd)}`] as const;
}

function centsIn(typed: string, currency: string): number {
  const decimals = decimalsOf(currency);
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d*))?$/.exec(typed) ?? [];
  if (!whole || fraction.length > decimals) throw new Error(`Give an amount such as ${(12).toFixed(decimals)}`);
  return Number(whole + fraction.padEnd(decimals, "0"));
}

function PaymentLine({ payments, checkout: { currency, mode }, payment }: RowProps & { payment: Payment }) {
  const [left, decimals] = [leftOf(payment), decimalsOf(currency)];
  const refund = () =>
    ask({
      title: "Refund this payment?",
      text: `${mode === "live" ? "The money goes back to the payer" : "No real money moves"}. A refund cannot be taken back.`,
      field: { label: `Amount in ${currency.toUpperCase()}`, initial: (left / 10 ** decimals).toFixed(decimals) },
      action: "Refund",
      danger: true,
      // With `left`, pressing it again after a lost reply refunds nothing twice.
      run: async (typed) =>
        api("POST /v1/projects/{id}/apps/{app}/payments/{payment}/refund", {
          ...payments.where,
          payment: payment.id,
          body: { cents: centsIn(typed, currency), left },
        }).finally(payments.overview.load),
    });
  return (
    <li>
      <p class="facts">
        <small>
          {formatMoney(payment.cents, currency)} on {timeOf(payment.at)}
        </small>
        {payment.refunds.map(({ id, state, cents, error }) => (
          <small key={id} class={error ? "error" : undefined}>
            {REFUNDS[state]} {formatMoney(cents, currency)}
            {error && `. ${error}`}
          </small>
        ))}
      </p>
      {left > 0 && (
        <Button variant="quiet" onClick={refund}>
          Refund
        </Button>
      )}
    </li>
  );
}

function Actions({ payments, checkout }: RowProps) {
  const { id, state, subscription } = checkout;
  const running = subscription?.status === "canceled" ? null : subscription;
  const pretence: [PretendAction, string][] = [];
  if (state === "new" || state === "declined") pretence.push(["pay", "Pay"], ["decline", "Decline"]);
  if (running) pretence.push(["renew", running.endsAt ? "End the period" : "Renew"]);
  if (running && !running.endsAt) pretence.push(["decline", "Fail a renewal"]);
  const cancel = (now: boolean) =>
    ask({
      title: now ? "End this subscription now?" : "Cancel this subscription?",
      text: now ? "It is not charged again, and nothing is refunded." : "It ends with the period that is paid for.",
      action: now ? "End it now" : "Cancel the subscription",
      danger: true,
      run: () =>
        api("POST /v1/projects/{id}/apps/{app}/subscriptions/{subscription}/cancel", {
          ...payments.where,
          subscription: running?.id ?? "",
          body: { now },
        }).finally(payments.overview.load),
    });
  return (
    <div class="row actions">
      {payments.app === "preview" &&
        pretence.map(([action, label]) => (
          <Button key={action} busy={payments.isBusy(`${action} ${id}`)} onClick={() => payments.pretend(id, action)}>
            {label}
          </Button>
        ))}
      {running && (
        <Button variant="quiet" onClick={() => cancel(Boolean(running.endsAt))}>
          {running.endsAt ? "End now" : "Cancel subscription"}
        </Button>
      )}
    </div>
  );
}

export function CheckoutRow({ payments, checkout }: RowProps) {
  const { summary, cents, currency, recurring, email, reference, createdAt, mode, problem } = checkout;
  const [Icon, standing] = standingOf(checkout);
  return (
    <li>
      <Icon />
      <div class="about">
        <p>
          <strong>
            {formatMoney(cents, currency)}
            {recurring && ` a ${recurring}`}
          </strong>{" "}
          {summary}
        </p>
        <p class="facts">
          <small class="standing">{standing}</small>
          {mode === "test" && <small>Test mode</small>}
          {email && <small>{email}</small>}
          {checkout.payments.length === 0 && <small>{timeOf(createdAt)}</small>}
          <small>Reference {reference}</small>
        </p>
        {problem && <p class="error">{problem}</p>}
        <ul class="paid">
          {checkout.payments.map((payment) => (
            <PaymentLine key={payment.id} payments={payments} checkout={checkout} payment={payment} />
          ))}
        </ul>
        <Actions payments={payments} checkout={checkout} />
      </div>
    </li>
  );
}
