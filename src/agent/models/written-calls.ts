import type { Tool, ToolCall } from "@earendil-works/pi-ai";
import { parseToolCallArguments } from "@earendil-works/pi-ai/utils/json-parse";
import * as z from "zod";
import { parseJson, splitJson } from "./json-values.ts";

interface Written {
  name: string;
  /** As JSON, or each member as text. */
  args: string | [name: string, value: string][];
}

const Arguments = z.union([z.string(), z.looseObject({}).transform((args) => JSON.stringify(args))]);

const BareCall = z.union([
  z.object({ name: z.string(), arguments: Arguments }).transform(({ name, arguments: args }) => ({ name, args })),
  z.object({ name: z.string(), parameters: Arguments }).transform(({ name, parameters: args }) => ({ name, args })),
]);

/** Some models copy the protocol's own wrappers. */
const JsonCall = z.union([BareCall, z.object({ function: BareCall }).transform((wrapped) => wrapped.function)]);
const CallList = z.object({ tool_calls: z.array(z.unknown()) });

function fromJson(text: string): Written[] | undefined {
  const values = splitJson(text)?.flatMap((json) => parseToolCallArguments(`{"value":${json}}`).arguments.value);
  return z
    .array(JsonCall)
    .min(1)
    .safeParse(values?.flatMap((value): unknown => CallList.safeParse(value).data?.tool_calls ?? value)).data;
}

/** Nothing, unless the pattern's matches make up the whole text. */
function covering(text: string, pattern: RegExp): RegExpExecArray[] | undefined {
  const matches = [...text.matchAll(pattern)];
  const length = matches.reduce((sum, [match]) => sum + match.length, 0);
  return text.slice(length).trim() === "" ? matches : undefined;
}

/** How families of models tag a call's name and body, and in the body a member's name and value. */
const TAGGED: [call: RegExp, member: RegExp][] = [
  [
    /\s*(?:<tool_call>\s*)?<function=([\w.]+)>([\s\S]*?)<\/function>\s*(?:<\/tool_call>\s*)?(?=<tool_call>|<function=|$)/gy,
    /\s*<parameter=(\w+)>\n?([\s\S]*?)\n?<\/parameter>(?=\s*(?:<parameter=|$))/gy,
  ],
  [
    /\s*<tool_call>\s*([\w.]+)([\s\S]*?)<\/tool_call>(?=\s*(?:<tool_call>|$))/gy,
    /\s*<arg_key>(\w+)<\/arg_key>\s*<arg_value>([\s\S]*?)<\/arg_value>(?=\s*(?:<arg_key>|$))/gy,
  ],
  [
    /\s*(?:<[\w:]+_calls?>\s*)?<invoke name="([\w.]+)">([\s\S]*?)<\/invoke>\s*(?:<\/[\w:]+_calls?>\s*)?(?=<invoke |$)/gy,
    /\s*<parameter name="(\w+)">([\s\S]*?)<\/parameter>(?=\s*(?:<parameter |$))/gy,
  ],
];

const TAGGED_JSON =
  /\s*(?:<(tool_call|tools|function_call)>|\[TOOL_CALLS\]|<\|python_tag\|>)([\s\S]*?)(?:<\/\1>(?=\s*(?:<\1>|$))|$)/gy;

const whole = <T>(items: (T | undefined)[] | undefined): T[] | undefined =>
  items?.length && items.every((item): item is T => item !== undefined) ? items : undefined;

function fromTags(text: string): Written[] | undefined {
  for (const [call, member] of TAGGED) {
    const calls = covering(text, call)?.map(([, name = "", body = ""]): Written | undefined => {
      const members = covering(body, member);
      return members && { name, args: members.map(([, key = "", value = ""]) => [key, value]) };
    });
    if (whole(calls)) return whole(calls);
  }
  return whole(covering(text, TAGGED_JSON)?.map(([, , json = ""]) => fromJson(json)))?.flat();
}

const Schema = z.object({ properties: z.record(z.string(), z.object({ type: z.unknown().optional() })) });

function toCall({ name, args }: Written, tools: Tool[]): ToolCall | undefined {
  const tool = toolNamed(name, tools);
  if (!tool) return undefined;
  const types = Schema.safeParse(tool.parameters).data?.properties;
  const typed = ([key, text]: [string, string]) => [
    key,
    types?.[key]?.type === "string" ? text : (parseJson(text) ?? text),
  ];
  const json = typeof args === "string" ? args : JSON.stringify(Object.fromEntries(args.map(typed)));
  return { type: "toolCall", id: "", name: tool.name, ...parseToolCallArguments(json) };
}

/** Models add their template's namespace or tokens to a name, and change its case. */
export function toolNamed(name: string, tools: Tool[]): Tool | undefined {
  const plain = name.replace(/^\s*(?:functions?|tools?|default_api)[.:]|(?:<\||:\d)[\s\S]*/g, "").trim();
  return tools.find((tool) => tool.name === plain.toLowerCase());
}

const FENCE = /^```\w*\r?\n([\s\S]*)\n```$/;
const unfenced = (text: string) => (FENCE.exec(text.trim())?.[1] ?? text).trim();

/** The calls that a text is, from its start to its end. Nothing if any is unfinished, or is of no tool on offer. */
export function readWrittenCalls(text: string, tools: Tool[]): ToolCall[] | undefined {
  const bare = unfenced(text);
  return whole((fromJson(bare) ?? fromTags(bare))?.map((call) => toCall(call, tools)));
}

const JSON_OPENING = /\{\s*"name"\s*:\s*"([\w.]+)",\s*"(?:arguments|parameters)"/g;
const PYTHON_OPENING = /^\[?(?:print\()?([\w.]+)\(\w+=["']/gm;

/** Whether a text is nothing but a call as JSON, be it unfinished or of no tool on offer. */
export function isJsonCall(text: string): boolean {
  const bare = unfenced(text);
  return fromJson(bare) !== undefined || (bare.search(JSON_OPENING) === 0 && !splitJson(bare));
}

/** Whether words end in a call of a tool on offer, as JSON or as Python. It may be an example, so it is not one to run. */
export function endsInCall(text: string, tools: Tool[]): boolean {
  const bare = text.trimEnd().replace(/```$/, "").trimEnd();
  const lastOf = (opening: RegExp) => [...bare.matchAll(opening)].findLast(([, name = ""]) => toolNamed(name, tools));
  const json = lastOf(JSON_OPENING);
  if (json && fromJson(bare.slice(json.index))) return true;
  return lastOf(PYTHON_OPENING) !== undefined && /\)\]?$/.test(bare);
}
