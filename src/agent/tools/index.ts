import { defineTool, type ToolRegistration } from "@earendil-works/pi-durable";
import { createEditTool } from "@earendil-works/pi-durable/tools";
import { int, obj, opt, str } from "@earendil-works/pi-schema";
import { clip } from "../../lib/words.ts";
import { diffText } from "../../workspace/diff.ts";
import { MAX_SHOWN, screenshotPart } from "../pictures.ts";
import { changedPart, MAX_COMPARED_CHARACTERS } from "./changed-part.ts";
import type { ChatShell, Rewrite } from "./chat-shell.ts";
import { excerpt } from "./excerpt.ts";
import { refusePlaceholders } from "./placeholders.ts";
import { newSyntaxError } from "./syntax.ts";
import { applyEdits, inStyleOf } from "./text-edits.ts";

const MAX_PATCH_CHARACTERS = 20_000;

/** The tools cut their own output, and say how to get the rest, so pi's limits are only a backstop. */
const outputLimits = { maxBytes: 200_000, maxLines: 100_000 };

const path = str({ description: "Relative to /app, or absolute" });

const answer = (text: string) => ({ output: [{ type: "text" as const, text }] });

export interface ToolContext {
  shell: ChatShell;
  /** How much one result may hold. It follows the size of the model's context. */
  maxCharacters: number;
}

async function shorten(output: string, { shell, maxCharacters }: ToolContext): Promise<string> {
  if (output.length <= maxCharacters) return output;
  const rest = await shell.keepOutput(output).then(
    ({ path, isWhole }) =>
      `The ${isWhole ? "output" : "start of the output"} is in ${path}: use read_file, grep or sed -n on it`,
    () => "Run the command again through grep, head or sed -n",
  );
  const half = Math.floor(maxCharacters / 2);
  const gap = `\n[${output.length - 2 * half} characters are left out here. ${rest}.]\n`;
  return (output.slice(0, half) + gap + output.slice(-half)).toWellFormed();
}

/** Empty when the change is too large to show. */
async function patchOf({ path, before = "", after }: Rewrite): Promise<string> {
  const part = changedPart(before, after);
  if (Math.max(part.before.length, part.after.length) > MAX_COMPARED_CHARACTERS) return "";
  const patch = clip((await diffText(path, part.before, part.after)).patch ?? "", MAX_PATCH_CHARACTERS);
  return patch.replace(/^@@ .* @@/gm, (heading) =>
    heading.replace(/(?<=[-+])\d+/g, (line) => `${Number(line) + part.skipped}`),
  );
}

async function reportRewrite(verb: string, rewrite: Rewrite): Promise<string> {
  const error = await newSyntaxError(rewrite);
  return `${verb} ${rewrite.path}.${error ? `\nIt now has a syntax error:\n${clip(error, 2000)}` : ""}`;
}

/** `current` gives what the run under way works on. */
export function createTools(current: () => ToolContext): ToolRegistration[] {
  const bash = defineTool({
    name: "bash",
    description: "Run a command line in the project's shell. The working directory lasts between calls.",
    parameters: obj({ command: str() }, { open: true }),
    outputLimits,
    async execute({ command }, _api, { abortSignal }) {
      const context = current();
      const { stdout, stderr, exitCode } = await context.shell.exec(command, abortSignal);
      abortSignal?.throwIfAborted();
      const printed = await shorten(
        stdout + (stdout && stderr && !stdout.endsWith("\n") ? "\n" : "") + stderr,
        context,
      );
      const text =
        exitCode === 0 ? printed || "(no output)" : `${printed.trimEnd()}\n[exit code ${exitCode}]`.trimStart();
      const screenshots = context.shell.takeScreenshots().slice(-MAX_SHOWN);
      const packages = context.shell.takePackageChanges();
      const details = { ...(screenshots.length > 0 && { screenshots }), ...(packages.length > 0 && { packages }) };
      return {
        output: [...answer(text).output, ...screenshots.map(screenshotPart)],
        isError: exitCode !== 0,
        ...(Object.keys(details).length > 0 && { details }),
      };
    },
  });

  const readFile = defineTool({
    name: "read_file",
    description: "Read a text file. A long one comes in parts.",
    parameters: obj(
      {
        path,
        offset: opt(int({ minimum: 0, description: "The first line, counted from 1" })),
        limit: opt(int({ minimum: 1, description: "How many lines" })),
      },
      { open: true },
    ),
    replay: "safe",
    outputLimits,
    async execute(args) {
      const { shell, maxCharacters } = current();
      const { bytes, shown } = await shell.read(args.path);
      const part = excerpt(bytes, args.offset || 1, args.limit ?? Number.POSITIVE_INFINITY, maxCharacters);
      shown(part);
      return answer(part.text);
    },
  });

  const writeFile = defineTool({
    name: "write_file",
    description: "Create a file, with its folders, or replace one. Give the whole content.",
    parameters: obj({ path, content: str() }, { open: true }),
    replay: "safe",
    async execute(args) {
      const rewrite = await current().shell.rewrite("write", args.path, (before = "") => {
        refusePlaceholders(args.path, before, args.content);
        return inStyleOf(before, args.content);
      });
      return answer(await reportRewrite("Wrote", rewrite));
    },
  });

  // pi's own tool lends its schema, and its repairs of arguments that models often get wrong.
  const { name, description, parameters, prepareArguments } = createEditTool();
  const edit = defineTool({
    name,
    description,
    parameters,
    prepareArguments,
    async execute(args) {
      if (args.edits.length === 0) throw new Error("edits is empty");
      const rewrite = await current().shell.rewrite("edit", args.path, (before) => {
        if (before === undefined) throw new Error("This file is not UTF-8 text, so edit would damage it");
        const after = applyEdits(before, args.edits);
        refusePlaceholders(args.path, before, after);
        return after;
      });
      return { ...answer(await reportRewrite("Edited", rewrite)), details: { patch: await patchOf(rewrite) } };
    },
  });

  return [bash, readFile, writeFile, edit];
}
