// Runs TypeScript's checker over a program in steps, each within its budget, with pauses between them.
import * as ts from "typescript-isolate";
import { sha256Hex } from "../lib/digest.ts";
import { MIB } from "../lib/memory.ts";
import type { Pace } from "../lib/pace.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { withDatabaseAdvice } from "./database-advice.ts";
import { Meter, OverBudget, STEP_WORK, WORK_PER_MS } from "./meter.ts";
import { APP, type AppProgram, isOwn } from "./program.ts";
import { wordsOf } from "./syntax.ts";
import { NESTED_TOO_DEEPLY, UNCHECKED_CODE } from "./type-check.ts";

const MAX_MESSAGE_CHARACTERS = 1500;
/** A checker forgets nothing, so one that has gathered this much is replaced between two files. */
const RENEWAL_BYTES = 10 * MIB;
/** For a whole check, beside what its source earns, which here counts several times. */
const CHECK_WORK = 12 * STEP_WORK;
const EARNING_FACTOR = 4;
const SIGNATURE_WORK = STEP_WORK / 4;
/** Each use of a runaway type runs away again. */
const MAX_RUNAWAYS_PER_FILE = 2;
const MAX_RUNAWAYS = 6;

const NO_SUCH_PROPERTY = 2339;
const UNUSED_EXPECTATION = 2578;

/** A message names a package, and not the file that its declarations have become. */
const PACKAGE_FILE = /(?:\/types\/|~)packages\/(?:@types\/)?((?:@[^/"']+\/)?[^/"']+)[^"']*/g;

const SIMPLIFY = "Simplify the very large or recursive type that it uses";

/** Only in React's types, and only for a field's change, has an event's `target` its element's type. */
const withEventAdvice = (words: string, { file, start = 0, code }: ts.Diagnostic): string =>
  code === NO_SUCH_PROPERTY && /\.target[?!]?\.$/.test(file?.text.slice(Math.max(0, start - 9), start) ?? "")
    ? `${words} For an event, use currentTarget in place of target.`
    : words;

function placeOf(file: ts.SourceFile, offset: number) {
  const { line, character } = file.getLineAndCharacterOfPosition(offset);
  return { path: file.fileName.slice(APP.length), line: line + 1, column: character + 1 };
}

export function convert(found: ts.Diagnostic, checker?: ts.TypeChecker, dialect: Dialect = "lakebed"): Diagnostic[] {
  const { file, start = 0, code } = found;
  if (!file || !isOwn(file)) return [];
  const words = wordsOf(found).replace(PACKAGE_FILE, "$1").slice(0, MAX_MESSAGE_CHARACTERS);
  const message = checker ? withDatabaseAdvice(withEventAdvice(words, found), found, checker, dialect) : words;
  return [{ ...placeOf(file, start), severity: "error", code: `TS${code}`, message }];
}

function unchecked(node: ts.Node, message: string): Diagnostic {
  const place = placeOf(node.getSourceFile(), ts.isSourceFile(node) ? 0 : node.getStart());
  return { ...place, severity: "warning", code: UNCHECKED_CODE, message };
}

function whyStopped(error: RangeError): string {
  if (!(error instanceof OverBudget)) return NESTED_TOO_DEEPLY;
  return `This needs more ${error.resource} than the type checker has, so it is skipped. ${SIMPLIFY}`;
}

export class Checker {
  readonly #app: AppProgram;
  readonly #meter: Meter;
  readonly #pace: Pace;
  /** What the checker held after its first file, which a new one might have to gather again. Unset until then. */
  #firstBytes: number | undefined;
  #runaways = 0;

  /** `onSize` is told what the checker holds, whenever that changes much. */
  constructor(app: AppProgram, pace: Pace, onSize: (bytes: number) => void, maxBytes: number) {
    this.#app = app;
    this.#meter = new Meter(onSize, maxBytes);
    this.#pace = pace;
  }

  /** Whether the whole check's budget is used up. */
  get isSpent(): boolean {
    return this.#runaways >= MAX_RUNAWAYS || this.#meter.work > CHECK_WORK + EARNING_FACTOR * this.#meter.earned;
  }

  async #step<T>(run: () => T, allowance?: number): Promise<T> {
    const before = this.#meter.work;
    try {
      return this.#meter.step(run, allowance);
    } finally {
      await this.#pace.spend((this.#meter.work - before) / WORK_PER_MS);
    }
  }

  /** Frees all that the checker has gathered. */
  drop(): void {
    this.#app.current.dropTypeChecker();
    this.#meter.forgetChecker();
    this.#firstBytes = undefined;
  }

  #renewWhenLarge(): void {
    this.#firstBytes ??= this.#meter.bytes;
    if (this.#meter.bytes > Math.max(RENEWAL_BYTES, 1.5 * this.#firstBytes)) this.drop();
  }

  /** Which files each file refers to, and which declare globals. */
  references() {
    return this.#step(() => ts.BuilderState.create(this.#app.current));
  }

  /** A hash of all that other files can see of this one, unless that is too much work. */
  async signatureOf(file: ts.SourceFile): Promise<string | undefined> {
    let signature: string | undefined;
    const keep = (hash: string) => {
      signature = hash;
    };
    try {
      const compute = () =>
        ts.BuilderState.computeDtsSignature(this.#app.current, file, undefined, { createHash: sha256Hex }, keep);
      await this.#step(compute, SIGNATURE_WORK);
      this.#renewWhenLarge();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.drop();
    }
    return signature;
  }

  /** A statement that runs away is named and skipped, and the file is checked again without it. */
  async diagnosticsOf(file: ts.SourceFile): Promise<Diagnostic[] | undefined> {
    const workBefore = this.#meter.work;
    const skipped = new Set<ts.Node>();
    const warnings: Diagnostic[] = [];
    while (warnings.length < MAX_RUNAWAYS_PER_FILE && !this.isSpent) {
      const checker = await this.#step(() => this.#app.current.getTypeChecker());
      let node: ts.Node = file;
      try {
        const steps = checker.checkInSteps(file);
        for (let next = await this.#step(() => steps.next()); !next.done && !this.isSpent; ) {
          node = next.value;
          next = await this.#step(() => steps.next(!skipped.has(node)));
        }
        if (this.isSpent) break;
        node = file;
        const found: Diagnostic[] = [];
        for (const one of await this.#step(() => this.#app.current.getSemanticDiagnostics(file))) {
          if (one.code === UNUSED_EXPECTATION && skipped.size > 0) continue;
          found.push(...(await this.#step(() => convert(one, checker, this.#app.dialect))));
        }
        this.#renewWhenLarge();
        return [...warnings, ...found];
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        const mayBeOthers =
          error instanceof OverBudget && error.resource === "memory" && this.#firstBytes !== undefined;
        this.drop();
        if (mayBeOthers) continue;
        const inner = checker.getCurrentNode();
        const source = inner && inner.pos >= 0 ? inner.getSourceFile() : undefined;
        warnings.push(unchecked(inner && source && isOwn(source) ? inner : node, whyStopped(error)));
        skipped.add(node);
        this.#runaways++;
      }
    }
    this.drop();
    // Other files used up the budget, so this one deserves another try.
    if (warnings.length === 0 && this.#meter.work - workBefore < CHECK_WORK / 2) return undefined;
    return [...warnings, unchecked(file, "The type checker gave up on this file")];
  }
}
