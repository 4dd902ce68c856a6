import { Mailbox } from "../checks/mailbox.ts";
import { networkOf } from "../checks/network.ts";
import type { OutsideAnswer } from "../protocol/outside-calls.ts";
import type { CapsuleCode } from "../runtime/capsule.ts";

/** The clock and the network of the copy that the real browser checks. The check decides on both. */
export class CheckedWorld {
  readonly outsideCalls = new Mailbox<OutsideAnswer>();
  time: number | undefined;
  readonly code: Pick<CapsuleCode, "network" | "now"> = {
    network: networkOf((request) => this.outsideCalls.ask(request)),
    now: () => this.time,
  };
}
