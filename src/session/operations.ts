import type { Candidate } from "../operations/candidate.ts";
import type { Project } from "../operations/project.ts";
import { perform, replyOf } from "../operations/report.ts";
import type { DeployBody } from "../protocol/api.ts";
import { apiErrorOf } from "../protocol/errors.ts";
import type { BuildReply, DeployReply, LintReply } from "../protocol/operations.ts";
import type { Setup, SetupTest, SetupTestBody } from "../protocol/setup.ts";
import type { PreviewBuilds } from "./preview-builds.ts";

const candidateOf = async (project: Project) => (await import("../operations/candidate.ts")).Candidate.of(project);

const build = async (project: Project) => (await import("../operations/build.ts")).build(await candidateOf(project));

/** The project's state tells how a build went that nobody asked for. An `ApiError` has been logged if it is a bug. */
const logOnly = (error: unknown) => void apiErrorOf(error);

/** A project's operations as a person runs them with no shell around: through a route, or by changing a file. */
export class Operations {
  readonly #projectFor: (accountId?: string) => Project;
  readonly #builds: PreviewBuilds;

  constructor(projectFor: (accountId?: string) => Project, builds: PreviewBuilds) {
    this.#projectFor = projectFor;
    this.#builds = builds;
  }

  build(): Promise<BuildReply> {
    return replyOf(this.#run(build));
  }

  lint(): Promise<LintReply> {
    return replyOf(
      this.#run(async (project) => (await import("../operations/lint.ts")).lint(await candidateOf(project))),
    );
  }

  async deploy(accountId: string, options: DeployBody): Promise<DeployReply> {
    await this.catchUp();
    const deploy = async (project: Project) => (await import("../operations/deploy.ts")).deploy(project, options);
    return replyOf(this.#run(deploy, accountId));
  }

  setup(): Promise<Setup> {
    return this.#read(async (candidate) => (await import("../operations/setup/list.ts")).setupOf(candidate));
  }

  testSetup(body: SetupTestBody): Promise<SetupTest> {
    return this.#read(async (candidate) => (await import("../operations/setup/tests.ts")).testSetup(candidate, body));
  }

  /** It installs and changes nothing, and so waits for no command. */
  async #read<Result>(operation: (candidate: Candidate) => Promise<Result>): Promise<Result> {
    const project = this.#projectFor();
    const { Candidate } = await import("../operations/candidate.ts");
    return perform(project, undefined, async () => operation(new Candidate(project, await project.source())));
  }

  /** Follows a change that has been made, and so never rejects. */
  async refreshPreview(): Promise<void> {
    await this.#run(build).catch(logOnly);
  }

  /** The same, unless Preview has the files as they are when its turn comes. */
  async catchUp(): Promise<void> {
    await this.#run(async (project) => (await this.#builds.claim()) && build(project)).catch(logOnly);
  }

  #run<Result>(operation: (project: Project) => Promise<Result>, accountId?: string): Promise<Result> {
    const project = this.#projectFor(accountId);
    return project.inTurn(() => perform(project, undefined, () => operation(project)));
  }
}
