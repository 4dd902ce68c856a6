export type PairsInit<Value> = Iterable<readonly [string, Value]> | Record<string, Value>;

/** The ordered list of names and values behind `URLSearchParams`, `Headers` and `FormData`. */
export class Pairs<Value = string> {
  protected pairs: [string, Value][] = [];

  protected fill(init: PairsInit<Value> = []): void {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  protected nameOf(name: string): string {
    return String(name);
  }

  protected valueFrom(value: Value): Value {
    return String(value) as Value;
  }

  protected replace(pairs: [string, Value][]): void {
    this.pairs = pairs;
  }

  append(name: string, value: Value): void {
    this.pairs.push([this.nameOf(name), this.valueFrom(value)]);
    this.replace(this.pairs);
  }

  set(name: string, value: Value): void {
    const pair: [string, Value] = [this.nameOf(name), this.valueFrom(value)];
    const first = this.pairs.findIndex(([key]) => key === pair[0]);
    const others = this.pairs.filter(([key]) => key !== pair[0]);
    this.replace(others.toSpliced(first < 0 ? others.length : first, 0, pair));
  }

  delete(name: string, value?: Value): void {
    this.replace(this.pairs.filter(([key, item]) => key !== this.nameOf(name) || (value ?? item) !== item));
  }

  getAll(name: string): Value[] {
    return this.pairs.filter(([key]) => key === this.nameOf(name)).map(([, value]) => value);
  }

  get(name: string): Value | null {
    return this.getAll(name)[0] ?? null;
  }

  has(name: string, value?: Value): boolean {
    return this.getAll(name).some((item) => (value ?? item) === item);
  }

  *entries(): Generator<[string, Value]> {
    for (const [name, value] of this.pairs) yield [name, value];
  }

  *keys(): Generator<string> {
    for (const [name] of this.entries()) yield name;
  }

  *values(): Generator<Value> {
    for (const [, value] of this.entries()) yield value;
  }

  forEach(visit: (value: Value, name: string, pairs: this) => void): void {
    for (const [name, value] of this.entries()) visit(value, name, this);
  }

  [Symbol.iterator](): Generator<[string, Value]> {
    return this.entries();
  }
}
