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

const JsonCall = z.union([
  z.object({ name: z.string(), arguments: Arguments }).transform(({ name, arguments: args }) => ({ name, args })),
  z.object({ name: z.string(), parameters: Arguments }).transform(({ name, parameters: args }) => ({ name, args })),
]);

function fromJson(text: string): Written[] | undefined {
  const values = splitJson(text)?.flatMap((json) => parseToolCallArguments(`{"value":${json}}`).arguments.value);
  return z.array(JsonCall).min(1).safeParse(values).data;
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
  /\s*(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)([\s\S]*?)(?:<\/tool_call>(?=\s*(?:<tool_call>|$))|$)/gy;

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
  return whole(covering(text, TAGGED_JSON)?.map(([, json = ""]) => fromJson(json)))?.flat();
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

const FENCE = /^```\w*\n([\s\S]*)\n```$/;

/** The calls that a text is, from its start to its end. Nothing if any is unfinished, or is of no tool on offer. */
export function readWrittenCalls(text: string, tools: Tool[]): ToolCall[] | undefined {
  const bare = FENCE.exec(text.trim())?.[1] ?? text.trim();
  return whole((fromJson(bare) ?? fromTags(bare))?.map((call) => toCall(call, tools)));
}

/** Whether words end in a call as JSON. It may be only an example, so it is not one to run. */
export function endsInJsonCall(text: string): boolean {
  const start = [...text.matchAll(/^\{\s*"name"\s*:\s*"[\w.]+",\s*"(?:arguments|parameters)"/gm)].at(-1)?.index;
  if (start === undefined) return false;
  const json = text.slice(start).trimEnd().replace(/```$/, "");
  return fromJson(json) !== undefined || (text.slice(0, start).trim() === "" && !splitJson(json));
}
