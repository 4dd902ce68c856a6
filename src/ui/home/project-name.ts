const REQUEST = /^(?:please\s+)?(?:(?:build|make|create|write|i\s+(?:want|need))\s+(?:me\s+)?)?(?:an?\s+|the\s+)?/i;
const CLAUSE_END = /[.,;:!?(\n]|\s(?:that|where|which|with|so)\s/i;
const MAX_WORDS = 6;
const MAX_CHARACTERS = 48;

/** The subject of a prompt: "Build me a todo app with tags" gives "Todo app". */
export function projectNameFor(prompt: string): string | undefined {
  const [subject = ""] = prompt.trim().replace(REQUEST, "").split(CLAUSE_END);
  const [first, ...rest] = subject.trim().split(/\s+/).slice(0, MAX_WORDS).join(" ");
  return first && first.toUpperCase() + rest.slice(0, MAX_CHARACTERS - 1).join("");
}
