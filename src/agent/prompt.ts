import { type PromptSection, section } from "@earendil-works/pi-durable";
import { clip } from "../lib/words.ts";
import { fillIn } from "../shell/docs/template.ts";
import type { FileAccess } from "../workspace/access.ts";
import { textOf } from "../workspace/diff.ts";
import { circumstancesOf } from "./circumstances.ts";
import type { AgentHost } from "./host.ts";
import PROMPT from "./prompt.md";

const KIT_SHEET = "client/ui/kit.css";
const PROJECT_RULES = "AGENTS.md";
const MAX_RULES_CHARACTERS = 12_000;

async function projectRules(workspace: FileAccess): Promise<string | undefined> {
  const source = await workspace.source();
  const rules = source.files.has(PROJECT_RULES) ? textOf(await source.read(PROJECT_RULES))?.trim() : undefined;
  if (!rules) return undefined;
  const more = rules.length > MAX_RULES_CHARACTERS ? `\nRead ${PROJECT_RULES} for the rest.` : "";
  return `This project's ${PROJECT_RULES}. Follow it, but with this shell's commands in place of npm, npx or a CLI.\n\n${clip(rules, MAX_RULES_CHARACTERS)}${more}`;
}

async function builderPrompt(project: AgentHost["project"]): Promise<string> {
  const source = await project.source();
  return fillIn(PROMPT, await project.profile(source), { kit: source.files.has(KIT_SHEET) });
}

/** These change only with the day, the target, the kind of address, the kit's presence and AGENTS.md, and not as an app moves up, so providers can cache them. */
export const promptSections = ({ project, workspace }: AgentHost): PromptSection[] => [
  section("builder", () => builderPrompt(project), { tag: false }),
  section("circumstances", () => circumstancesOf(project)),
  section("project_rules", () => projectRules(workspace)),
];
