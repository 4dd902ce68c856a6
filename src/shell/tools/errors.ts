import { messageOf } from "../../protocol/errors.ts";

/** grep and diff mean "no match" and "they differ" by 1. */
export const REFUSED_EXIT_CODE = 2;

/** Ends a tool where the real one would end too. */
export class ToolError extends Error {
  /** By default, the tool's own code for an error. */
  readonly exitCode: number | undefined;

  constructor(message: string, exitCode?: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Ends a tool where the real one would go on. */
export class Unsupported extends ToolError {
  readonly what: string;

  constructor(what: string, advice = "") {
    super(`${what} is not supported in this shell.${advice && ` ${advice}`}`, REFUSED_EXIT_CODE);
    this.what = what;
  }
}

const REASONS: Record<string, string> = {
  ENOENT: "No such file or directory",
  EEXIST: "File exists",
  EISDIR: "Is a directory",
  ENOTDIR: "Not a directory",
  ENOTEMPTY: "Directory not empty",
  ELOOP: "Too many levels of symbolic links",
};

/** A file system's error, in the words of GNU's tools. */
export function reasonOf(error: unknown): string {
  const message = messageOf(error);
  return REASONS[message.split(":", 1)[0] ?? ""] ?? message;
}
