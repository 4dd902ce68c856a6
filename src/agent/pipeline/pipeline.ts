import { isTestFile } from "../../compiler/layout.ts";
import { redact } from "../../lib/redact.ts";
import { clip, counted } from "../../lib/words.ts";
import { deploy } from "../../operations/deploy.ts";
import { perform, refusalOf } from "../../operations/report.ts";
import type { Stage } from "../../protocol/app-runs.ts";
import { ApiError, apiErrorOf } from "../../protocol/errors.ts";
import { missingLine } from "../../protocol/setup-names.ts";
import { changedPaths } from "../../workspace/diff.ts";
import type { Dialogue, Ending } from "../dialogue.ts";
import type { AgentHost } from "../host.ts";
import type { Notice, PipelineState, RunRecord } from "../records/runs.ts";
import { ARCHITECT, describePlan, PLAN_FILE, readPlan } from "./plan.ts";

/** Rounds of tool calls. The architect has no tools, so a round of theirs is a mistake. */
const MAX_PLAN_ROUNDS = 2;
const MAX_PICTURE_ROUNDS = 10;

const PICTURES: Notice = {
  text: "Finding the pictures that the plan wants",
  prompt:
    "The plan is accepted. For each of its pictures, search, choose a fitting result, and download it under the plan's name. " +
    "Skip one that you cannot find. Then say in one line what you got.",
};

const BUILD: Notice = {
  text: "Building the app from the plan",
  prompt:
    `Now build the app that the person asked for, with its tests, following the plan, which is also in ${PLAN_FILE}. ` +
    "Any pictures that were found are in assets/. Nobody can answer questions. " +
    "This shell has no `deploy`: the builder checks and deploys the app once you finish.",
};

const failed = (error: string): Ending => ({ status: "failed", failure: "rejected", error });

/**
 * From a prompt to a live app, with no person at hand. Each stage either moves the run to another, or ends it. A move is
 * stored before the next stage acts, and every stage can be taken up again after a restart.
 */
export class Pipeline {
  readonly #host: AgentHost;
  readonly #dialogue: Dialogue;
  readonly #record: RunRecord;
  readonly #state: PipelineState;
  readonly #signal: AbortSignal;

  constructor(host: AgentHost, dialogue: Dialogue, record: RunRecord, state: PipelineState, signal: AbortSignal) {
    this.#host = host;
    this.#dialogue = dialogue;
    this.#record = record;
    this.#state = state;
    this.#signal = signal;
  }

  async run(): Promise<Ending> {
    const stages: Record<Stage, () => Promise<Ending | undefined>> = {
      plan: () => this.#plan(),
      images: () => this.#images(),
      build: () => this.#build(),
      verify: () => this.#verify(),
      deploy: () => this.#deployAndProbe(),
      smoke: () => this.#deployAndProbe(),
      save: () => this.#save(),
    };
    for (;;) {
      this.#signal.throwIfAborted();
      const ending = await stages[this.#state.stage]();
      if (ending) return ending;
    }
  }

  async #store(): Promise<undefined> {
    await this.#host.runs.save(this.#record);
    await this.#host.project.flush();
  }

  #moveTo(stage: Stage, notice?: Notice): Promise<undefined> {
    this.#state.stage = stage;
    this.#state.stages = [...new Set([...this.#state.stages, stage])];
    if (notice) this.#dialogue.setNextTurn({ kind: "notice", ...notice });
    return this.#store();
  }

  #warn(...warnings: string[]): void {
    this.#record.run.warnings = [...new Set([...this.#record.run.warnings, ...warnings])];
  }

  async #plan(): Promise<Ending | undefined> {
    const reply = await this.#dialogue.getReply({ tools: "none", instructions: ARCHITECT, maxRounds: MAX_PLAN_ROUNDS });
    if ("status" in reply) return reply;
    const plan = readPlan(reply.text);
    if ("problem" in plan) {
      if (this.#state.isPlanRetried) return failed(`The model gave no valid plan in two tries: ${plan.problem}`);
      this.#state.isPlanRetried = true;
      const prompt = `That plan is not valid: ${plan.problem}\nAnswer again with the whole JSON object.`;
      return this.#moveTo("plan", {
        text: "The plan was not valid, so the architect tries once more",
        detail: plan.problem,
        prompt,
      });
    }
    const detail = describePlan(plan);
    await this.#host.workspace.change((draft) => draft.write(PLAN_FILE, Buffer.from(detail)));
    await this.#host.nameIfUnnamed(plan.name);
    this.#state.pictures = plan.pictures.length;
    return plan.pictures.length > 0
      ? this.#moveTo("images", { ...PICTURES, detail })
      : this.#moveTo("build", { ...BUILD, detail });
  }

  async #images(): Promise<Ending | undefined> {
    const reply = await this.#dialogue.getReply({ tools: "pictures", maxRounds: MAX_PICTURE_ROUNDS });
    if ("status" in reply && reply.status === "stopped") return reply;
    const { files } = await this.#host.project.source();
    const found = [...files.keys()].filter((path) => /^assets\/(?!credits\.json$)/.test(path)).length;
    const wanted = this.#state.pictures ?? 0;
    if (found < wanted)
      this.#warn(
        `The plan wants ${counted(wanted, "picture")}, and ${found} ${found === 1 ? "was" : "were"} found.${"status" in reply ? ` ${reply.error}` : ""}`,
      );
    return this.#moveTo("build", BUILD);
  }

  async #build(): Promise<Ending | undefined> {
    const reply = await this.#dialogue.getReply({ tools: "build" });
    return "status" in reply ? reply : this.#moveTo("verify");
  }

  async #verify(): Promise<Ending | undefined> {
    const ending = await this.#dialogue.replyAndRepair({ tools: "build" });
    if (ending.status !== "done") return ending;
    const { status: _, ...verdict } = ending;
    Object.assign(this.#record.run, verdict);
    if (verdict.error) return failed(verdict.error);

    // The empty app that a project starts as passes every check.
    const { project, versions } = this.#host;
    const source = await project.source();
    const changed = changedPaths(await versions.source(this.#record.progress.startVersion ?? ""), source);
    if (!changed.some((path) => /^(?:client|server)\//.test(path))) return failed("The model wrote no app.");
    if (![...source.files.keys()].some(isTestFile)) this.#warn("The app has no tests.");
    return this.#moveTo("deploy");
  }

  /** One command does both. After a restart in `smoke`, it finds its upload and only probes it. */
  async #deployAndProbe(): Promise<Ending | undefined> {
    const { project } = this.#host;
    const state = this.#state;
    const watcher = {
      wasCutShort: state.isPublishing ?? false,
      beforePublish: () => {
        state.isPublishing = true;
        return this.#store();
      },
      afterPublish: () => this.#moveTo("smoke"),
    };
    try {
      const options = { force: false, confirm: [] };
      const report = await project.inTurn(() =>
        perform(project, this.#signal, () => deploy(project, options, this.#signal, watcher)),
      );
      if (!report.ok) return failed(clip(report.text, 4000));
      const { url, expiresAt, notes, warnings, missing } = report.data;
      Object.assign(state, { url, missing });
      const { dialect } = await project.profile(await project.source());
      this.#warn(
        ...warnings,
        ...notes,
        ...(dialect === "capsule" ? missing.map(missingLine) : []),
        ...(expiresAt ? [`The app expires at ${expiresAt} unless it is claimed in the project's Publish tab.`] : []),
      );
    } catch (error) {
      this.#signal.throwIfAborted();
      return failed(redact(refusalOf(error).message));
    } finally {
      state.isPublishing = undefined;
    }
    return state.repoName ? this.#moveTo("save") : { status: "done" };
  }

  async #save(): Promise<Ending> {
    const { project, pushToNewRepo } = this.#host;
    const state = this.#state;
    const name = state.repoName ?? "";
    try {
      // A repository that is there after a restart is this run's only if the run had seen the name free.
      const existing = await project.account().findRepo(name);
      if (existing && !state.isCreatingRepo) throw new ApiError("conflict", `${existing.repo} already exists`);
      state.isCreatingRepo = true;
      await this.#store();
      const { repo } = existing ?? (await project.account().createRepo(name, true));
      await pushToNewRepo(this.#record.run.author.id, repo);
      state.repo = repo;
      return { status: "done" };
    } catch (error) {
      const { message } = apiErrorOf(error, redact);
      return failed(`The app is live, but it was not saved to GitHub: ${redact(message)}`);
    }
  }
}
