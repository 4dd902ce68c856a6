import { clock, msSince } from "../lib/clock.ts";
import { Turns } from "./turns.ts";

const MINUTE_MS = 60_000;
const OVERRUNS_OF_CALLER = 3;
/** A visitor can have any number of identities, and an app any number of handlers. */
const OVERRUNS_OF_APP = 6;

/** A handler, such as `action "send"`, and who calls it. All who have no identity count as one caller. */
export interface Caller {
  handler: string;
  userId: string;
}

type Dated<T> = T & { at: number };
/** With no `userId`, it holds for every caller. */
type Suspension = Dated<{ handler: string; userId?: string }>;

/** The last minute's. This is a stored format. */
export interface Conduct {
  overruns: Dated<Caller>[];
  suspensions: Suspension[];
}

interface Listener {
  changed(conduct: Conduct): void;
  suspended(message: string): void;
  resumed(): void;
}

/** What one call knows of its app's governor. */
export interface Supervision {
  turns: Turns;
  /** Set while the handler is suspended for this caller. The call then has a small budget, or with `refuses`, none. */
  suspension(): { message: string; refuses: boolean } | undefined;
  overran(): void;
}

const isRecent = ({ at }: { at: number }) => msSince(at) < MINUTE_MS;

function messageOf({ handler, userId }: Suspension): string {
  return userId === undefined
    ? `The ${handler} is suspended for a minute, but for short calls: the app's code ran out of time or memory ${OVERRUNS_OF_APP} times in a minute`
    : `The ${handler} is suspended for a minute for this caller: its code ran out of time or memory ${OVERRUNS_OF_CALLER} times in a minute`;
}

/**
 * Keeps the calls of one app from holding up the other objects of its isolate. Any visitor may be able to make a handler
 * overrun, so a suspension touches only handlers that have, and other people's short calls of them still run.
 */
export class Governor {
  readonly #listener: Listener;
  readonly #turns = new Turns();
  #overruns: Conduct["overruns"];
  #suspensions: Suspension[] = [];

  constructor(listener: Listener, earlier?: Conduct) {
    this.#listener = listener;
    this.#overruns = earlier?.overruns ?? [];
    for (const suspension of earlier?.suspensions.filter(isRecent) ?? []) this.#suspend(suspension);
  }

  /** `isForOthers` says that the result may go to other people too, as a live query's does. */
  supervise(caller: Caller, isForOthers: boolean): Supervision {
    const { handler, userId } = caller;
    return {
      turns: this.#turns,
      suspension: () => {
        const own = this.#find(handler, userId);
        const found = own ?? this.#find(handler, undefined);
        return found && { message: messageOf(found), refuses: found === own && userId !== "" && !isForOthers };
      },
      overran: () => this.#overran(caller),
    };
  }

  #find(handler: string, userId: string | undefined): Suspension | undefined {
    return this.#suspensions.find((other) => other.handler === handler && other.userId === userId);
  }

  #overran({ handler, userId }: Caller): void {
    const at = clock.now();
    const overruns = [...this.#overruns.filter(isRecent), { handler, userId, at }];
    this.#overruns = overruns;
    const own = overruns.filter((other) => other.handler === handler && other.userId === userId);
    const due: Suspension[] = [
      ...(own.length >= OVERRUNS_OF_CALLER ? [{ handler, userId, at }] : []),
      ...(overruns.length >= OVERRUNS_OF_APP ? [{ handler, at }] : []),
    ];
    for (const suspension of due.filter((one) => !this.#find(handler, one.userId))) {
      this.#suspend(suspension);
      this.#listener.suspended(messageOf(suspension));
    }
    this.#listener.changed({ overruns, suspensions: this.#suspensions });
  }

  #suspend(suspension: Suspension): void {
    this.#suspensions.push(suspension);
    // The timer also keeps the object awake, so that it can run again the live queries that it refused.
    clock.after(MINUTE_MS - msSince(suspension.at), () => {
      this.#suspensions = this.#suspensions.filter((other) => other !== suspension);
      this.#listener.resumed();
    });
  }
}
