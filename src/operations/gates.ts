import type { DeployStep } from "../protocol/api.ts";
import { openFirstPage } from "./browse.ts";
import type { Candidate } from "./candidate.ts";
import { excusingInherited } from "./inherited.ts";
import { lint } from "./lint.ts";
import { checkPrivacy } from "./privacy.ts";
import { problem } from "./problems.ts";
import { judged, type Report } from "./report.ts";
import { tests } from "./tests.ts";

export interface Gate {
  name: string;
  /** Its name in a sentence, where that differs. */
  phrase?: string;
  /** The step of a deploy that shows it. */
  step: DeployStep;
  /** It is no command of its own, and is shown only when it has found something. */
  isQuiet?: boolean;
  /** Without a build it would only repeat the build's errors. */
  needsBuild: boolean;
  run(candidate: Candidate): Promise<Report>;
  /** A person's deploy is only warned of what it guards. The agent's runs this instead, which excuses nothing old. */
  forAgentsDeploy?(candidate: Candidate): Promise<Report>;
}

async function checkQueries(candidate: Candidate): Promise<Report> {
  const errors = [...(await candidate.throwingQueries()).values()];
  const problems = errors.map((error) => problem(error));
  return judged({ text: errors.join("\n"), data: { errors } }, "query_throws", problems);
}

/** What follows a build, in order, after an agent's run and before a deploy. No `run` fails for what the project came with. */
export const GATES: Gate[] = [
  { name: "lint", step: "lint", needsBuild: false, run: lint },
  { name: "tests", step: "tests", needsBuild: true, run: excusingInherited("its tests", tests) },
  { name: "browse", step: "browse", needsBuild: true, run: excusingInherited("its first page", openFirstPage) },
  {
    name: "queries",
    phrase: "a query",
    step: "probe",
    isQuiet: true,
    needsBuild: true,
    run: excusingInherited("its queries", checkQueries),
  },
  {
    name: "privacy",
    phrase: "the privacy check",
    step: "probe",
    isQuiet: true,
    needsBuild: true,
    run: excusingInherited("its privacy", checkPrivacy, "which only a person can deploy with"),
    forAgentsDeploy: checkPrivacy,
  },
];
