import { redact } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import type { BrowserCheck } from "../../operations/browser-check.ts";
import { build, checkBuild } from "../../operations/build.ts";
import type { Candidate } from "../../operations/candidate.ts";
import { GATES, type Gate } from "../../operations/gates.ts";
import { type Problem, problem } from "../../operations/problems.ts";
import { perform, type Report, refusalOf } from "../../operations/report.ts";
import { type Caveat, worstCaveat } from "../../protocol/caveats.ts";
import type { CheckResult } from "../../protocol/chat.ts";

const MAX_OUTPUT_CHARACTERS = 8000;

export const BROWSER_CHECK = "real browser";

export type CheckProblem = Problem & { check: string };

interface Checked {
  results: CheckResult[];
  problems: CheckProblem[];
  caveats: Caveat[];
  browser?: BrowserCheck;
}

interface Options {
  refreshPreview: boolean;
  /** How the real browser's word on these files is had. */
  browser?: (candidate: Candidate) => Promise<Report<BrowserCheck> | undefined>;
}

/** Builds these files, and takes them through the gates. The build refreshes Preview only if asked to. */
export async function runChecks(candidate: Candidate, { refreshPreview, browser }: Options): Promise<Checked> {
  const { project, source, signal } = candidate;
  const checked: Checked = { results: [], problems: [], caveats: [] };

  async function outcomeOf(run: Gate["run"]) {
    try {
      return await perform(project, signal, () => run(candidate));
    } catch (error) {
      const { message } = refusalOf(error);
      return { ok: false, text: message, problems: [problem(message)], caveats: [] };
    }
  }

  async function check({ name, isQuiet, run }: Pick<Gate, "name" | "isQuiet" | "run">): Promise<boolean> {
    signal?.throwIfAborted();
    const outcome = await outcomeOf(run);
    signal?.throwIfAborted();
    const { ok, text, caveats = [] } = outcome;
    const caveat = ok ? worstCaveat(caveats) : undefined;
    const output = redact(clip(text, MAX_OUTPUT_CHARACTERS));
    if (!isQuiet || output) checked.results.push({ name, ok, caveat, output });
    for (const { identity, text } of outcome.ok ? [] : outcome.problems)
      checked.problems.push({ check: name, identity: `${name} ${identity}`, text });
    checked.caveats.push(...caveats);
    return ok;
  }

  await project.inTurn(async () => {
    const isCurrent = refreshPreview && source.files === (await project.source()).files;
    const builds = await check({ name: "build", run: isCurrent ? build : checkBuild });
    for (const gate of GATES) if (builds || !gate.needsBuild) await check(gate);
    // A first page that fails without a browser would fail each of its visits too.
    if (!browser || !builds || checked.problems.some(({ check }) => check === "browse")) return;
    await check({
      name: BROWSER_CHECK,
      isQuiet: true,
      async run() {
        const found = await browser(candidate);
        checked.browser = found?.data;
        return found ?? { ok: true, text: "", data: {} };
      },
    });
  });
  return checked;
}
