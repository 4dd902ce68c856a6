import type { ListedCheckout, PretendAction } from "../../protocol/checkouts.ts";
import { host } from "../guest/host.ts";
import { obliged, requireTest, withStackOf } from "./current.ts";

interface PretendOptions {
  /** A hook that throws fails the call that ran it, and so the test. With this, it goes on. */
  allowFailures?: boolean;
}

/** The pretend checkout. Each call takes the URL that `ctx.payments.checkout` gave, and runs the hooks that follow. */
export interface TestPayments {
  pay(url: string, options?: PretendOptions): Promise<void>;
  /** Declines the card. For a subscription that is running, its renewal fails and it is `past_due`. */
  decline(url: string, options?: PretendOptions): Promise<void>;
  /** Pays back `cents` of the latest payment, or all that is left of it. */
  refund(url: string, options?: PretendOptions & { cents?: number }): Promise<void>;
  /** Ends a subscription's period: it is charged again, or ends if it was cancelled. The clock renews none. */
  renew(url: string, options?: PretendOptions): Promise<void>;
  /** Ends a subscription now. */
  cancel(url: string, options?: PretendOptions): Promise<void>;
  /** Oldest first. */
  list(): Promise<ListedCheckout[]>;
}

export function testPaymentsOf(env: Record<string, string>): TestPayments {
  const pretending =
    (action: PretendAction) =>
    (url: string, { allowFailures, cents }: PretendOptions & { cents?: number } = {}) => {
      const origin = new Error();
      async function pretend(): Promise<void> {
        requireTest(`payments.${action}`);
        const [failure] = await host.callHost<string[]>("pretend", { env, url, request: { action, cents } });
        if (failure && !allowFailures)
          throw withStackOf(origin, `${failure}\nIf the test expects that, pass { allowFailures: true }`);
      }
      return obliged(pretend());
    };
  return {
    pay: pretending("pay"),
    decline: pretending("decline"),
    refund: pretending("refund"),
    renew: pretending("renew"),
    cancel: pretending("cancel"),
    async list() {
      requireTest("payments.list");
      return host.callHost("checkouts");
    },
  };
}
