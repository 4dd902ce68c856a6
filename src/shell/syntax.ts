import type { Bash } from "just-bash/browser";

export type Script = ReturnType<Bash["transform"]>["ast"];
export type Pipeline = Script["statements"][number]["pipelines"][number];
type SimpleCommand = Extract<Pipeline["commands"][number], { type: "SimpleCommand" }>;
export type Word = SimpleCommand["args"][number];

/** Every pipeline of a script, those in loops, functions and substitutions included. */
export function pipelinesIn(script: Script): Pipeline[] {
  const found: Pipeline[] = [];
  const waiting: object[] = [script];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if ("type" in node && node.type === "Pipeline") found.push(node as Pipeline);
    for (const child of Object.values(node)) if (typeof child === "object" && child !== null) waiting.push(child);
  }
  return found;
}

/** A word's text, when it has no quotes and nothing to expand. */
export function literalOf(word: Word | null): string | undefined {
  const [part, ...others] = word?.parts ?? [];
  return part?.type === "Literal" && others.length === 0 ? part.value : undefined;
}

export const wordOf = (value: string): Word => ({ type: "Word", parts: [{ type: "Literal", value }] });
