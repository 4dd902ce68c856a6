// What a model's text holds besides words for the person, when its server has not taken that out.

const TAG = "(?:\\w+:)?(?:think|thinking|thought)";
const OPENS = String.raw`<${TAG}>|\[THINK\]|◁think▷|<\|channel>thought|<\|channel\|>analysis<\|message\|>`;
const CLOSES = String.raw`</${TAG}>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>`;

const CALLS = [
  String.raw`<(?:\w+:)?tool_call>\s*(?:[{[<]|[\w.]+\s*[<({\n]|$)`,
  String.raw`<(?:｜DSML｜)?(?:function|tool)_calls>\s*<`,
  String.raw`<(?:tools|function_call)>\s*\{\s*"name"`,
  String.raw`<function=[\w.]+>(?! [a-z])`,
  String.raw`<invoke name="[\w.]+">`,
  String.raw`\[TOOL_(?:CALLS|REQUEST)\](?! [a-z]+[ .,])`,
  "<[|｜](?:tool[_▁]call|python_tag)",
  String.raw`(?:<\|start\|>assistant)?<\|channel\|>\w+ to=`,
].join("|");

/** In Markdown's code and quotations, a tag is an example, or someone else's words. */
const QUOTED = [
  /(?<![`~])(?<fence>`{3,}|~{3,})(?![`~])(?:(?<=(?:^|\n)[ \t]*[`~]+)|(?=\w*\r?\n))[\s\S]*?(?:\k<fence>|$)/,
  /(?<!`)(?<ticks>`+)[^`\n].*?\k<ticks>/,
  /(?<=^|\n) {0,3}>.*/,
  /(?<=\n\r?\n)(?:(?: {4}|\t).*\r?\n?)+/,
]
  .map(({ source }) => source)
  .join("|");

const AFTER_NO_QUOTE = String.raw`(?<!\s["'“‘(])`;

// A sentence about a tag has a word or a bullet before it. A chat template may itself write the tag that opens the reasoning.
const REASONING = String.raw`(?<![\w*-] )(?:(?<opens>${OPENS})|(?<closes>${CLOSES}))`;
const MARKS = `${QUOTED}|${AFTER_NO_QUOTE}(?:${REASONING}|(?<call>${CALLS}))`;

export interface Prose {
  /** Without the reasoning. */
  said: string;
  /** From the first call that is written as text to the end. */
  written: string;
}

export function readProse(text: string): Prose {
  const marks = new RegExp(MARKS, "g");
  const closes = new RegExp(`(?:${CLOSES})\\s*`, "g");
  let said = "";
  let from = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const found = mark.groups ?? {};
    if (found.call) return { said: said + text.slice(from, mark.index), written: text.slice(mark.index) };
    if (!found.opens && !found.closes) continue;
    const beganInReasoning = found.closes && from === 0;
    if (!beganInReasoning) said = (said + text.slice(from, mark.index)).trimStart();
    closes.lastIndex = mark.index;
    from = marks.lastIndex = closes.exec(text) ? closes.lastIndex : text.length;
  }
  return { said: said + text.slice(from), written: "" };
}

/** What the chat shows of a text that is still growing, whose end may be the start of a tag. */
export function shownSoFar(text: string): string {
  const { said } = readProse(text);
  const tail = said.slice(-40);
  return said.slice(0, said.length - tail.length) + tail.replace(/<\/?[\w:=|]*$/, "");
}
