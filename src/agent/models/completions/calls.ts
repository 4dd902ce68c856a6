import type { ToolCall } from "@earendil-works/pi-ai";
import { parseToolCallArguments } from "@earendil-works/pi-ai/utils/json-parse";
import { clip } from "../../../lib/words.ts";
import { splitJson } from "../json-values.ts";

/** A piece of a call, as one chunk has it. Servers leave out, repeat or change any of its members. */
export interface Fragment {
  index?: number | undefined;
  id: string;
  name: string;
  text: string;
  /** What the server wants to have back with the call. */
  extra?: unknown;
}

/** The most quotes and brackets with which a server closes arguments that are not yet whole. */
const MAX_CLOSERS = 8;

/** Some servers send all of the arguments so far in each chunk, or all of them once more at the end. */
function restates(text: string, earlier: string): boolean {
  if (!/^\s*\{/.test(text) || text.length < earlier.length - MAX_CLOSERS) return false;
  const kept = Math.max(0, earlier.length - MAX_CLOSERS);
  return text.startsWith(earlier.slice(0, kept) + earlier.slice(kept).replace(/["\]}\s]+$/, ""));
}

function beginsAnother({ index, id, name, text }: Fragment, call: Fragment): boolean {
  if (!name || !call.name) return false;
  const isRenamed = (id !== "" && call.id !== "" && id !== call.id) || (index !== undefined && index !== call.index);
  if (name !== call.name) return isRenamed || call.text !== "";
  return isRenamed && /^\s*(?:"?\{|$)/.test(text);
}

/** One call's text can hold the arguments of several, and each may be encoded twice. */
function argumentsIn(text: string): Pick<ToolCall, "arguments" | "argumentsError">[] {
  const decode = (json: string) => {
    const quoted = json.startsWith('"') && parseToolCallArguments(`{"inner":${json}}`).arguments.inner;
    return parseToolCallArguments(typeof quoted === "string" ? quoted : json);
  };
  const all = splitJson(text)?.map(decode) ?? [];
  if (all.length === 0 || all.some(({ argumentsError }) => argumentsError)) {
    const { argumentsError } = parseToolCallArguments(text);
    return [{ arguments: {}, ...(argumentsError && { argumentsError: clip(argumentsError, 2000) }) }];
  }
  const filled = all.filter((one) => Object.keys(one.arguments).length > 0);
  return filled.length > 0 ? filled : all.slice(0, 1);
}

/** Puts the calls of a Chat Completions stream together. */
export class CallAssembly {
  readonly #calls: Fragment[] = [];

  #ownerOf({ index, id, name }: Fragment): Fragment | undefined {
    const atIndex = this.#calls.filter((call) => index === undefined || call.index === index);
    const hasId = (call: Fragment) => id !== "" && call.id === id;
    if (atIndex.length > 0) return atIndex.findLast(hasId) ?? atIndex.at(-1);
    return this.#calls.findLast(hasId) ?? (name || id ? undefined : this.#calls.at(-1));
  }

  /** Takes a piece, and gives it in the protocol's own form, for showing the call as it grows. */
  add(fragment: Fragment): object {
    let call = this.#ownerOf(fragment);
    if (!call || beginsAnother(fragment, call)) {
      call = { ...fragment, text: "" };
      this.#calls.push(call);
    }
    call.id ||= fragment.id;
    call.extra ??= fragment.extra;
    if (fragment.name.startsWith(call.name)) call.name = fragment.name;
    else call.name += fragment.name;

    let added = fragment.text;
    if (restates(fragment.text, call.text)) {
      added = fragment.text.startsWith(call.text) ? fragment.text.slice(call.text.length) : "";
      call.text = fragment.text;
    } else call.text += added;
    const index = this.#calls.lastIndexOf(call);
    return { index, id: `call_${index}`, function: { name: call.name, arguments: added } };
  }

  get isEmpty(): boolean {
    return this.#calls.length === 0;
  }

  /** Whether a call lacks its arguments, or their end. */
  get isUnfinished(): boolean {
    return this.#calls.some(({ text }) => !splitJson(text)?.length);
  }

  /** The calls as they are to run. Their ids may be empty, or the same. */
  finish(): ToolCall[] {
    const calls = this.#calls
      .filter(({ name, text }) => name !== "" || text !== "")
      .flatMap(({ id, name, text, extra }) =>
        argumentsIn(text).map((args): ToolCall => {
          const signature = extra ? { thoughtSignature: JSON.stringify({ extra_content: extra }) } : {};
          return { type: "toolCall", id, name, ...args, ...signature };
        }),
      );
    // A gateway may end with a summary of the calls that it has already sent.
    const seen = new Set<string>();
    return calls.filter(({ id, name, arguments: args }) => {
      const key = JSON.stringify([id, name, args]);
      return !seen.has(key) && seen.add(key);
    });
  }
}
