/** Queues of items that take turns at one piece of work, each queue with a limit of its own on how many do so at once. */
export class Lanes<Lane extends string, Item> {
  readonly running = new Set<Item>();
  readonly #lanes: Map<string, { free: number; queued: Set<Item> }>;
  readonly #work: (item: Item) => Promise<void>;
  readonly #laneOf: (item: Item) => Lane | undefined;
  readonly #onIdle: () => void;
  #idle: PromiseWithResolvers<void> | undefined;

  /** `laneOf` gives nothing for an item that has no work. It is asked again after each turn. `work` never rejects. */
  constructor(
    limits: Record<Lane, number>,
    laneOf: (item: Item) => Lane | undefined,
    work: (item: Item) => Promise<void>,
    onIdle: () => void,
  ) {
    this.#lanes = new Map(Object.entries<number>(limits).map(([name, free]) => [name, { free, queued: new Set() }]));
    this.#laneOf = laneOf;
    this.#work = work;
    this.#onIdle = onIdle;
  }

  /** Puts the item in the lane where it belongs now. One that is there already keeps its place. */
  place(item: Item): void {
    if (this.running.has(item)) return;
    const own = this.#laneOf(item);
    for (const [name, { queued }] of this.#lanes) name === own ? queued.add(item) : queued.delete(item);
    const lane = own && this.#lanes.get(own);
    if (lane && lane.free > 0) void this.#serve(lane);
  }

  /** Resolves once no item has work. */
  async idle(): Promise<void> {
    if (this.running.size === 0) return;
    this.#idle ??= Promise.withResolvers();
    await this.#idle.promise;
  }

  async #serve(lane: { free: number; queued: Set<Item> }): Promise<void> {
    lane.free--;
    // A set's iterator also reaches what is added meanwhile.
    for (const item of lane.queued) {
      lane.queued.delete(item);
      this.running.add(item);
      await this.#work(item);
      this.running.delete(item);
      this.place(item);
    }
    lane.free++;
    if (this.running.size > 0) return;
    this.#onIdle();
    this.#idle?.resolve();
    this.#idle = undefined;
  }
}
