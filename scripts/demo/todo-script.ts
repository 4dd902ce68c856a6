import { globSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { type Answer, bash, edit, type ModelRequest, readFile, writeFile } from "./script.ts";

const ROOT = join(import.meta.dirname, "../..");
const APP = join(import.meta.dirname, "todo");

/** The first draft names a field that the schema lacks. */
const MISTAKE = { path: "client/index.tsx", wrong: "{todo.text}", right: "{todo.title}" };

export const TODO_PLAN = {
  name: "Todos",
  summary: "A todo list for each visitor.",
  tables: [{ name: "todos", fields: ["title: string", "done: boolean", "ownerId: userId"] }],
  screens: [{ path: "/", purpose: "Add, tick and delete todos" }],
  access: ["Each visitor sees and changes only their own todos"],
  pictures: [],
};

function copyOf(folder: string, pattern: string, change: (content: string, path: string) => string) {
  return globSync(pattern, { cwd: folder }).map((name) => {
    const path = name.replaceAll(sep, "/");
    return writeFile(path, change(readFileSync(join(folder, name), "utf8"), path));
  });
}

const firstDraft = () =>
  copyOf(APP, "**/*.{ts,tsx}", (content, path) =>
    path === MISTAKE.path ? content.replace(MISTAKE.right, MISTAKE.wrong) : content,
  );

/** For a project that has none. A font is not text, so it is left out. */
const kit = () => [
  ...copyOf(join(ROOT, "kit"), "client/ui/*", (content) => content),
  ...copyOf(join(ROOT, "examples/minimal"), "client/styles.css", (sheet) => sheet.replace(/@font-face {[^}]*}\s*/, "")),
];

/** The files that the builder says the person has edited, which must be read before they are replaced. */
const savedFiles = (message: string) => /<saved_files>\n.*\n([^<]*)\n</.exec(message)?.[1]?.split("\n") ?? [];

const giveUp = (what: string, result: string): Answer => ({
  text: `This script cannot go on: it expected ${what}, and got this.\n\n\`\`\`\n${result.slice(0, 2000)}\n\`\`\``,
});

/** Builds and deploys a todo app, whatever it is asked. Each step depends on what the real tools answered to the last. */
export function todoScript({ system, messages, tools }: ModelRequest): Answer {
  // Only the architect of `POST /v1/apps` has no tools.
  if (tools.length === 0) return { text: `\`\`\`json\n${JSON.stringify(TODO_PLAN, null, 2)}\n\`\`\`` };
  const sinceAsked = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const saved = savedFiles(messages.findLast(({ role }) => role === "user")?.text ?? "");
  const step = sinceAsked.filter(({ role }) => role === "assistant").length - Math.min(saved.length, 1);
  const result = messages.at(-1)?.text ?? "";
  const failed = /\[exit code \d+\]/.test(result);

  switch (step) {
    case -1:
      return { text: "First, what you changed.", calls: saved.map((path) => readFile(path)) };
    case 0:
      if (result.startsWith("The builder checked")) return giveUp("the checks to pass", result);
      return {
        text: "I'll build a todo list in which each visitor sees only their own todos.",
        calls: [...(system.includes("/docs/kit.md") ? [] : kit()), ...firstDraft(), bash("lint")],
      };
    case 1:
      if (!/client\/index\.tsx:\d+:\d+: Property 'text' does not exist/.test(result))
        return giveUp("a type error", result);
      return {
        text: "`lint` found my mistake: the field is `title`, not `text`.",
        calls: [edit(MISTAKE.path, MISTAKE.wrong, MISTAKE.right), bash("lint && tests && build")],
      };
    case 2:
      if (!failed && messages.findLast(({ role }) => role === "user")?.text.includes("has no `deploy`"))
        return { text: "The app passes." };
      return failed
        ? giveUp("the app to build", result)
        : { text: "That passes. Now to publish it.", calls: [bash("deploy")] };
    default: {
      const url = /^Deployed: (\S+)/m.exec(result)?.[1];
      if (!url) return giveUp("the app's address", result);
      return {
        text: `Your todo app is live at ${url}\n\nEach visitor has a list of their own, and it updates in every open tab.`,
      };
    }
  }
}
