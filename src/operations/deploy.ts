import { maskLogText } from "../checks/privacy/masks.ts";
import { deployBuiltin } from "../deploy/builtin.ts";
import { planProbe } from "../deploy/probe-plan.ts";
import { summarizeProbe } from "../deploy/probe-summary.ts";
import { type Deployed, type DeployWatcher, NeedsConfirming, type Target } from "../deploy/target.ts";
import { isLoopback } from "../lib/sites.ts";
import { counted } from "../lib/words.ts";
import type { Confirmation, DeployBody, DeployStep, DeployTarget, StepState } from "../protocol/api.ts";
import { worstCaveat } from "../protocol/caveats.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import type { DeployResult, NotDeployed } from "../protocol/operations.ts";
import { missingLine } from "../protocol/setup-names.ts";
import { isMigrationError } from "../runtime/migrator.ts";
import { type BuildFailure, buildFailure } from "./build.ts";
import { Candidate } from "./candidate.ts";
import { GATES } from "./gates.ts";
import { sentNotes } from "./outside.ts";
import { privacyWarnings } from "./privacy.ts";
import type { Project } from "./project.ts";
import type { Failed, Passed, Report } from "./report.ts";
import { setupOf } from "./setup/list.ts";

const TARGETS: Record<DeployTarget, () => Promise<Target>> = {
  builtin: async () => deployBuiltin,
  lakebed: async () => (await import("../deploy/lakebed/deploy.ts")).deployLakebed,
};

function confirmationLines(confirmations: Confirmation[], target: DeployTarget, { force, confirm }: DeployBody) {
  if (confirmations.length === 0) return [];
  const ids = [...confirm, ...confirmations.map(({ id }) => id)];
  const flags = [`--target ${target}`, ...(force ? ["--force"] : []), ...ids.map((id) => `--confirm ${id}`)];
  return [
    ...confirmations.map(({ message }) => message),
    `Only a person can confirm that: with the Deploy button, or with \`deploy ${flags.join(" ")}\`.`,
  ];
}

/** Samples are live rows, which stay out of the model's transcript. */
const migrationsFor = ({ actor }: Project, reports: DeployResult["migrations"]) =>
  actor === "person" ? reports : reports?.map((report) => ({ ...report, samples: [] }));

/** The refusal of a unique index quotes live values, and so may a migration's failure. */
const refusalFor = ({ actor }: Project, thrown: unknown) =>
  actor !== "person" && isApiError(thrown) && (thrown.code === "conflict" || isMigrationError(thrown))
    ? new ApiError(thrown.code, maskLogText(thrown.message))
    : thrown;

const migrationLines = (reports: DeployResult["migrations"] = [], verb: string) =>
  reports.map(({ name, table, rows }) => `The migration ${name} ${verb} ${counted(rows, "row")} of ${table}.`);

async function shown<T>(project: Project, step: DeployStep, work: () => Promise<T>, stateOf: (result: T) => StepState) {
  let state: StepState = "failed";
  project.showDeployStep(step, "running");
  try {
    const result = await work();
    state = stateOf(result);
    return result;
  } finally {
    project.showDeployStep(step, state);
  }
}

const stateOfGate = ({ ok, caveats }: Report): StepState => (ok ? (worstCaveat(caveats) ?? "passed") : "failed");

/** Each gate's report, under its name in a sentence. */
async function runGates(candidate: Candidate): Promise<Map<string, Report>> {
  const { project } = candidate;
  const reports = new Map<string, Report>();
  for (const { name, phrase = name, step, isQuiet, forAgentsDeploy, ...gate } of GATES) {
    if (forAgentsDeploy && project.actor === "person") continue;
    const run = forAgentsDeploy ?? gate.run;
    const report = await (isQuiet ? run(candidate) : shown(project, step, () => run(candidate), stateOfGate));
    // Where a quiet gate lets something through, its step warns of that.
    if (isQuiet && report.ok) continue;
    if (isQuiet) project.showDeployStep(step, "failed");
    reports.set(phrase, report);
  }
  return reports;
}

/** Builds the files, takes them through the gates, publishes them, and probes the live app. */
export async function deploy(
  project: Project,
  options: DeployBody,
  signal?: AbortSignal,
  watcher?: DeployWatcher,
): Promise<Passed<DeployResult> | Failed<"gates_failed" | "unconfirmed", NotDeployed> | BuildFailure> {
  const { force, confirm } = options;
  if (force && project.actor !== "person")
    throw new ApiError("forbidden", "Only a person can deploy with --force. Fix what fails");
  if (confirm.length > 0 && project.actor !== "person")
    throw new ApiError("forbidden", "Only a person can deploy with --confirm. Tell them what needs confirming");
  const target = options.target ?? (await project.target());
  const candidate = await Candidate.of(project, signal, target);

  const attempt = await shown(
    project,
    "build",
    () => candidate.dryRun(),
    ({ diagnostics }) => (diagnostics.length === 0 ? "passed" : "failed"),
  );
  const { loaded } = attempt;
  if (!loaded || attempt.diagnostics.length > 0) return buildFailure(attempt, "Not deployed: the build failed.");

  const reports = await runGates(candidate);
  const failed = [...reports].flatMap(([phrase, report]) => (report.ok ? [] : { ...report, phrase }));
  const names = failed.map(({ phrase }) => phrase).join(" and ");
  if (failed.length > 0 && !force) {
    const error = `Not deployed: ${names} failed.`;
    return {
      ok: false,
      code: "gates_failed",
      text: [...failed.map(({ text }) => text), ...sentNotes(candidate.takeSentCalls()), error].join("\n"),
      problems: failed.flatMap(({ problems }) => problems),
      data: { error, forceable: true },
    };
  }
  const caveats = [...reports.values()].flatMap(({ caveats = [] }) => caveats.map(({ warning }) => warning));
  const plan = await planProbe(project.sql, loaded.code, loaded.manifest, await candidate.throwingQueries());
  const leaks = await privacyWarnings(candidate);
  const setup = await setupOf(candidate);
  // A `lakebed/*` app's deploy tells of Google in its notes.
  const missing = setup.items.filter(
    ({ kind, state }) => state === "missing" && (kind !== "google" || setup.dialect === "capsule"),
  );
  const sent = sentNotes(candidate.takeSentCalls());
  signal?.throwIfAborted();

  let deployed: Deployed;
  let step: DeployStep = "publish";
  async function onPublished(): Promise<void> {
    await watcher?.afterPublish();
    project.showDeployStep(step, "passed");
    step = "probe";
    project.showDeployStep(step, "running");
  }
  try {
    project.showDeployStep(step, "running");
    const { source, capsule, readContent, manifest } = loaded;
    const deployTo = await TARGETS[target]();
    await watcher?.beforePublish();
    deployed = await deployTo({
      project,
      source,
      readContent,
      capsule,
      manifest,
      queries: plan.calls,
      confirmed: new Set(confirm),
      onPublished,
      unattended: watcher,
      signal,
    });
  } catch (thrown) {
    project.showDeployStep(step, "failed");
    if (!(thrown instanceof NeedsConfirming)) throw refusalFor(project, thrown);
    const { confirmations } = thrown;
    const error = "Not deployed: a person must confirm it first.";
    const migrations = migrationsFor(project, thrown.migrations);
    const asked = confirmationLines(confirmations, target, options);
    const text = [...sent, ...migrationLines(migrations, "would change"), ...asked, error].join("\n");
    return { ok: false, code: "unconfirmed", text, problems: [], data: { error, confirmations, migrations } };
  }
  const { state, probed, ...probe } = summarizeProbe(plan, deployed.unanswered);
  project.showDeployStep("probe", state);
  const warnings = [...caveats, ...probe.warnings, ...leaks];
  await project.setTarget(target);
  const { url, siteUrl = url, expiresAt, notes = [], confirmations = [], details } = deployed;
  const expiry = expiresAt
    ? [`It expires at ${expiresAt} unless it is claimed. The owner finds the claim link in the project's Publish tab.`]
    : [];
  const outcome = `${failed.length > 0 ? `Deployed although ${names} failed` : "Deployed"}: ${siteUrl}`;
  // A model would otherwise tell the person to send the link to their friends.
  const isLocal = project.actor !== "person" && isLoopback(siteUrl);
  const reach = isLocal ? ["That address opens only on the computer that runs the builder."] : [];
  const untried = probed && plan.untried.length > 0 ? [probed] : [];
  const asked = confirmationLines(confirmations, target, options);
  const migrations = migrationsFor(project, details.migrations);
  const migrated = migrationLines(migrations, "changed");
  // What a `lakebed/*` app's deploy prints stays as it was released.
  const lacking = setup.dialect === "capsule" ? missing.map(missingLine) : [];
  const after = [...reach, ...expiry, ...migrated, ...notes, ...lacking, ...untried, ...asked];
  return {
    ok: true,
    text: [...sent, ...warnings, outcome, ...after].join("\n"),
    data: {
      ...details,
      migrations,
      url,
      siteUrl,
      target,
      expiresAt,
      warnings,
      missing,
      probed,
      notes: [...notes, ...sent],
      confirmations,
    },
  };
}
