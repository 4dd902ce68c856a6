import { type Options, type TransformResult, transform } from "sucrase";
import State from "sucrase/dist/esm/parser/tokenizer/state.js";

/** Ordinary source is read about twice. */
const REREADS = 10;
const SPARE_CHARACTERS = 300_000;

let charactersLeft = 0;

// sucrase reads a parenthesis again once it turns out to hold parameters, so each level of nesting doubles its work.
const { restoreFromSnapshot } = State.prototype;
State.prototype.restoreFromSnapshot = function (snapshot) {
  // An error moves the position to the end of the file, though no more of it is read.
  const reached: number = this.error ? Reflect.get(this.error, "pos") : this.pos;
  charactersLeft -= Math.max(1, reached - snapshot.pos);
  if (charactersLeft < 0) throw new RangeError("sucrase has gone back too often");
  restoreFromSnapshot.call(this, snapshot);
};

/** Throws a `RangeError` for source that is nested too deeply. */
export function sucrase(text: string, options: Options): TransformResult {
  charactersLeft = SPARE_CHARACTERS + REREADS * text.length;
  return transform(text, options);
}
