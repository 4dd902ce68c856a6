import { SourceError } from "../../compiler/text.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { type Diagnostic, formatDiagnostic } from "../../protocol/diagnostics.ts";
import type { Rewrite } from "./chat-shell.ts";

/** A longer file is data or generated, and is left to `build`. */
const MAX_CHECKED_CHARACTERS = 500_000;

async function syntaxError(path: string, content: string): Promise<Diagnostic | undefined> {
  const { transformFile } = await import("../../compiler/transform.ts");
  try {
    await transformFile(path, sha256Hex(content), content.replace(/^\uFEFF/, ""));
    return undefined;
  } catch (error) {
    if (error instanceof SourceError) return error.diagnostic;
    throw error;
  }
}

/** The syntax error that a write brought in, if it did. */
export async function newSyntaxError({ path, before, after }: Rewrite): Promise<string | undefined> {
  if (!/\.(?:[jt]sx?|json)$/.test(path) || after.length > MAX_CHECKED_CHARACTERS) return undefined;
  const found = await syntaxError(path, after);
  if (!found) return undefined;
  const earlier =
    before === undefined || before.length > MAX_CHECKED_CHARACTERS ? undefined : await syntaxError(path, before);
  const lineOf = (text = "", { line }: Diagnostic) => text.split("\n")[line - 1];
  const isOld = earlier?.message === found.message && lineOf(before, earlier) === lineOf(after, found);
  return isOld ? undefined : formatDiagnostic(found);
}
