export type PairsInit = Iterable<readonly [string, string]> | Record<string, string>;

/** The ordered list of names and values behind `URLSearchParams` and `Headers`. */
export class Pairs {
  protected pairs: [string, string][] = [];

  protected fill(init: PairsInit = []): void {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  protected nameOf(name: string): string {
    return String(name);
  }

  protected replace(pairs: [string, string][]): void {
    this.pairs = pairs;
  }

  append(name: string, value: string): void {
    this.pairs.push([this.nameOf(name), String(value)]);
    this.replace(this.pairs);
  }

  set(name: string, value: string): void {
    const pair: [string, string] = [this.nameOf(name), String(value)];
    const first = this.pairs.findIndex(([key]) => key === pair[0]);
    const others = this.pairs.filter(([key]) => key !== pair[0]);
    this.replace(others.toSpliced(first < 0 ? others.length : first, 0, pair));
  }

  delete(name: string, value?: string): void {
    this.replace(this.pairs.filter(([key, item]) => key !== this.nameOf(name) || (value ?? item) !== item));
  }

  getAll(name: string): string[] {
    return this.pairs.filter(([key]) => key === this.nameOf(name)).map(([, value]) => value);
  }

  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }

  has(name: string, value?: string): boolean {
    return this.getAll(name).some((item) => (value ?? item) === item);
  }

  *entries(): Generator<[string, string]> {
    for (const [name, value] of this.pairs) yield [name, value];
  }

  *keys(): Generator<string> {
    for (const [name] of this.entries()) yield name;
  }

  *values(): Generator<string> {
    for (const [, value] of this.entries()) yield value;
  }

  forEach(visit: (value: string, name: string, pairs: this) => void): void {
    for (const [name, value] of this.entries()) visit(value, name, this);
  }

  [Symbol.iterator](): Generator<[string, string]> {
    return this.entries();
  }
}
