import { AppTime } from "../checks/app-time.ts";
import { Mailbox } from "../checks/mailbox.ts";
import { networkOf } from "../checks/network.ts";
import type { OutsideAnswer } from "../protocol/outside-calls.ts";
import type { CapsuleCode } from "../runtime/server-code.ts";
import type { HostedApp } from "./hosted-app.ts";

/** The clock and the network of the copy that the real browser checks. The check decides on both. */
export class CheckedWorld {
  readonly outsideCalls = new Mailbox<OutsideAnswer>();
  readonly time: AppTime;
  readonly code: Pick<CapsuleCode, "network" | "now"> = {
    network: networkOf((request) => this.outsideCalls.ask(request)),
    now: () => this.time.fixed,
  };

  constructor(app: HostedApp) {
    this.time = new AppTime(
      () => app.capsule,
      () => {
        app.pages.invalidate();
        app.sockets.watches.invalidate();
      },
    );
  }
}
