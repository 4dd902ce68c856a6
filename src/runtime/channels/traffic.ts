import { clock, msSince } from "../../lib/clock.ts";
import { MAX_MESSAGES_OF_PAGE } from "../../protocol/channels.ts";

const WINDOW_MS = 1000;
/** Of messages, and as many of states. One address gets half of the first, so that it cannot silence everyone else. */
const MAX_DELIVERIES = 20_000;
const CHARACTERS_PER_DELIVERY = 4000;

/** What it costs to send one frame to this many peers. */
export const deliveriesOf = (frame: string, peers: number): number =>
  peers * Math.ceil(frame.length / CHARACTERS_PER_DELIVERY);

/** Counts what an app's channels send in each second. Its limit on requests leaves them out. */
export class Traffic {
  readonly #messages = new Map<object, number>();
  readonly #byAddress = new Map<string, number>();
  readonly #warned = new Set<object>();
  #deliveries = 0;
  #ofStates = 0;
  #startedAt = 0;

  /** Counts a message, or says why it may not be sent. A sender with no address is one of the builder's checks. */
  admitMessage(sender: object, address: string | undefined, deliveries: number): string | undefined {
    if (!address) return undefined;
    this.#renew();
    const messages = this.#messages.get(sender) ?? 0;
    const used = this.#byAddress.get(address) ?? 0;
    if (messages >= MAX_MESSAGES_OF_PAGE)
      return `A page sends at most ${MAX_MESSAGES_OF_PAGE} messages a second. Pass what changes fast as its state`;
    if (this.#deliveries >= MAX_DELIVERIES || used >= MAX_DELIVERIES / 2)
      return `This app's channels make at most ${MAX_DELIVERIES} deliveries a second, and half of that for one address. Pass what changes fast as state, or use smaller rooms`;
    this.#messages.set(sender, messages + 1);
    this.#byAddress.set(address, used + deliveries);
    this.#deliveries += deliveries;
    return undefined;
  }

  /** Counts states that have been sent, and gives how long their room must then rest. */
  spendOnStates(deliveries: number): number {
    this.#renew();
    this.#ofStates += deliveries;
    // A room keeps to a tenth of the app's share, and every room slows down once that is used up.
    const ownMs = (WINDOW_MS * deliveries) / (MAX_DELIVERIES / 10);
    return this.#ofStates < MAX_DELIVERIES ? ownMs : ownMs + (WINDOW_MS * this.#ofStates) / MAX_DELIVERIES;
  }

  /** True once a second, so that a flood is not answered with one. */
  mayWarn(sender: object): boolean {
    this.#renew();
    return this.#warned.size < this.#warned.add(sender).size;
  }

  #renew(): void {
    if (msSince(this.#startedAt) < WINDOW_MS) return;
    this.#startedAt = clock.now();
    this.#deliveries = 0;
    this.#ofStates = 0;
    for (const counts of [this.#messages, this.#byAddress, this.#warned]) counts.clear();
  }
}
