import * as z from "zod";
import { messageOf, parseInput } from "../../protocol/errors.ts";

const words = z.string().trim().min(1).max(400);
const identifier = z.string().regex(/^[A-Za-z]\w{0,63}$/, "Use letters, digits and _, starting with a letter");

const Plan = z.object({
  name: z.string().trim().min(1).max(60),
  summary: words,
  tables: z.array(z.object({ name: identifier, fields: z.array(words).min(1).max(30) })).max(20),
  screens: z
    .array(z.object({ path: z.string().startsWith("/").max(100), purpose: words }))
    .min(1)
    .max(20),
  access: z.array(words).min(1).max(20).describe("Who may see and change what, one rule each"),
  pictures: z
    .array(z.object({ name: z.string().regex(/^[a-z\d-]{1,40}$/), search: words }))
    .max(6)
    .describe("Photographs to find on Wikimedia Commons. Most apps want none"),
});
type Plan = z.infer<typeof Plan>;

export const PLAN_FILE = "PLAN.md";

export const ARCHITECT = [
  "For now you are the architect. You have no tools, and nobody can answer questions.",
  "Plan the smallest complete capsule that does what the person asks.",
  "Answer with one JSON object in a json code block, and nothing else. It must match this schema:",
  JSON.stringify(z.toJSONSchema(Plan)),
].join("\n");

/** Models often put a sentence or a fence around the object. */
export function readPlan(reply: string): Plan | { problem: string } {
  const json = reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1);
  try {
    return json ? parseInput(Plan, JSON.parse(json)) : { problem: "The reply holds no JSON object" };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

export function describePlan({ name, summary, tables, screens, access, pictures }: Plan): string {
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? [`## ${title}`, lines.map((line) => `- ${line}`).join("\n")] : [];
  return `${[
    `# ${name}`,
    summary,
    ...section(
      "Tables",
      tables.map((table) => `${table.name}: ${table.fields.join(", ")}`),
    ),
    ...section(
      "Screens",
      screens.map(({ path, purpose }) => `${path}: ${purpose}`),
    ),
    ...section("Who may see what", access),
    ...section(
      "Pictures",
      pictures.map((picture) => `${picture.name}: ${picture.search}`),
    ),
  ].join("\n\n")}\n`;
}
