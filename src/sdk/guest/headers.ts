import { Pairs, type PairsInit } from "./pairs.ts";

export class Headers extends Pairs {
  constructor(init?: PairsInit) {
    super();
    this.fill(init);
  }

  protected override nameOf(name: string): string {
    return String(name).toLowerCase();
  }

  override get(name: string): string | null {
    return this.has(name) ? this.getAll(name).join(", ") : null;
  }

  getSetCookie(): string[] {
    return this.getAll("set-cookie");
  }

  override *entries(): Generator<[string, string]> {
    for (const name of new Set(this.pairs.map(([key]) => key).sort())) yield [name, this.get(name) ?? ""];
  }
}
