import { withoutSecrets } from "../lib/redact.ts";
import { secretsOf } from "../protocol/app.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { ApiError, isApiError, messageOf, reportBug } from "../protocol/errors.ts";
import type { FailureCode, OperationReply } from "../protocol/operations.ts";
import { isExpected } from "../runtime/faults.ts";
import type { Problem } from "./problems.ts";
import type { Project } from "./project.ts";

interface Told<Data> {
  /** For a person or a model to read. Nothing parses it. */
  text: string;
  data: Data;
  /** What keeps it from being a plain pass. */
  caveats?: Caveat[];
}

export interface Passed<Data> extends Told<Data> {
  ok: true;
}

export interface Failed<Code extends FailureCode, Data> extends Told<Data> {
  ok: false;
  code: Code;
  problems: Problem[];
}

/** What an operation found. One that is refused throws an `ApiError`, and anything else that it throws is a bug. */
export type Report<Data = unknown, Code extends FailureCode = FailureCode> = Passed<Data> | Failed<Code, Data>;

/** It fails when there are problems. */
export const judged = <Data, Code extends FailureCode>(
  told: Told<Data>,
  code: Code,
  problems: Problem[],
): Report<Data, Code> => (problems.length === 0 ? { ...told, ok: true } : { ...told, ok: false, code, problems });

/**
 * Every adapter runs an operation through this. The app's code has its secrets, so they are removed from what is reported
 * or thrown. It throws only an `ApiError`: a bug is logged, and has the code `internal`.
 */
export async function perform<Result>(
  project: Project,
  signal: AbortSignal | undefined,
  operation: () => Promise<Result>,
): Promise<Result> {
  const secrets = secretsOf(await project.grants());
  try {
    return withoutSecrets(await operation(), secrets);
  } catch (error) {
    const scrub = (text: string) => withoutSecrets(text, secrets);
    if (!isExpected(error) && !signal?.aborted) throw reportBug(error, scrub);
    throw new ApiError(isApiError(error) ? error.code : "refused", scrub(messageOf(error)));
  }
}

/** For `catch`: gives a refusal, and throws a bug again. */
export function refusalOf(error: unknown): ApiError {
  if (isApiError(error) && error.code !== "internal") return error;
  throw error;
}

/** A report, or a refusal, as a route gives it. */
export async function replyOf<Result extends Report<object>>(
  reported: Promise<Result>,
): Promise<OperationReply | (OperationReply & Result["data"])> {
  try {
    const report = await reported;
    return { ...report.data, ok: report.ok, code: report.ok ? undefined : report.code, text: report.text };
  } catch (error) {
    const { code, message } = refusalOf(error);
    return { ok: false, code, text: message };
  }
}
