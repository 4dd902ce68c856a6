import { AppTime } from "../checks/app-time.ts";
import { askingAi } from "../checks/checked-ai.ts";
import { Mailbox } from "../checks/mailbox.ts";
import { networkOf } from "../checks/network.ts";
import type { AiRequest, CheckedAiAnswer } from "../protocol/ai-calls.ts";
import type { OutsideAnswer, OutsideRequest } from "../protocol/outside-calls.ts";
import type { CapsuleCode } from "../runtime/server-code.ts";
import type { HostedApp } from "./hosted-app.ts";

/** The clock, the network and the model of the copy that the real browser checks. The check decides on each. */
export class CheckedWorld {
  readonly outsideCalls = new Mailbox<OutsideAnswer | CheckedAiAnswer, OutsideRequest | AiRequest>();
  readonly time: AppTime;
  readonly code: Pick<CapsuleCode, "network" | "askAi" | "now"> = {
    network: networkOf((request) => this.outsideCalls.ask(request) as Promise<OutsideAnswer | undefined>),
    askAi: askingAi((request) => this.outsideCalls.ask(request) as Promise<CheckedAiAnswer | undefined>),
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
