import { deployBuiltin } from "../../deploy/builtin.ts";
import { summarizeProbe } from "../../deploy/probe-summary.ts";
import { rehearse } from "../../deploy/rehearsal.ts";
import { type Deployed, type DeployWatcher, type Target, Unconfirmed } from "../../deploy/target.ts";
import { isLoopback } from "../../lib/sites.ts";
import {
  type Confirmation,
  DeployBody,
  type DeployStep,
  type DeployTarget,
  type StepState,
} from "../../protocol/api.ts";
import { worstCaveat } from "../../protocol/caveats.ts";
import { ApiError, parseInput } from "../../protocol/errors.ts";
import { projectCommand, type Report } from "../command.ts";
import { gatesOf } from "../gates.ts";
import type { Project } from "../project.ts";
import { verifyBuild } from "../verify-build.ts";
import { reportBuild } from "./build.ts";
import { privacyWarnings } from "./privacy.ts";

const TARGETS: Record<DeployTarget, () => Promise<Target>> = {
  builtin: async () => deployBuiltin,
  lakebed: async () => (await import("../../deploy/lakebed/deploy.ts")).deployLakebed,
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

export async function deploy(
  project: Project,
  options: DeployBody,
  signal?: AbortSignal,
  watcher?: DeployWatcher,
): Promise<Report> {
  const { force, confirm } = options;
  if (force && project.actor !== "person")
    throw new ApiError("forbidden", "Only a person can deploy with --force. Fix what fails");
  if (confirm.length > 0 && project.actor !== "person")
    throw new ApiError("forbidden", "Only a person can deploy with --confirm. Tell them what needs confirming");
  const target = options.target ?? (await project.target());
  const source = await project.source();
  const onTarget: Project = { ...project, profile: (files) => project.profile(files, target) };
  async function shown<T>(step: DeployStep, work: () => Promise<T>, stateOf: (result: T) => StepState): Promise<T> {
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

  const attempt = await shown(
    "build",
    () => verifyBuild(onTarget, source, signal),
    ({ diagnostics }) => (diagnostics.length === 0 ? "passed" : "failed"),
  );
  const { loaded } = attempt;
  if (!loaded || attempt.diagnostics.length > 0) return reportBuild(attempt, "Not deployed: the build failed.");

  const gates = gatesOf(onTarget, source, signal);
  const reports = new Map<string, Report>();
  for (const step of ["lint", "tests", "browse"] as const)
    reports.set(
      step,
      await shown(step, gates[step], ({ ok, caveats }) => (ok ? (worstCaveat(caveats) ?? "passed") : "failed")),
    );
  // Where this lets a query through, the rehearsal warns of it.
  const queries = await gates.queries();
  if (!queries.ok) {
    project.showDeployStep("probe", "failed");
    reports.set("a query", queries);
  }
  const failed = [...reports].filter(([, { ok }]) => !ok);
  const names = failed.map(([name]) => name).join(" and ");
  if (failed.length > 0 && !force) {
    const error = `Not deployed: ${names} failed.`;
    return {
      ok: false,
      text: [...failed.map(([, { text }]) => text), error].join("\n"),
      data: { error, forceable: true },
    };
  }
  const caveats = [...reports.values()].flatMap(({ caveats = [] }) => caveats.map(({ warning }) => warning));
  const rehearsal = await rehearse(project.sql, loaded.code, loaded.manifest);
  const leaks = await privacyWarnings(onTarget, source, signal);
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
    const { capsule, manifest } = loaded;
    const deployTo = await TARGETS[target]();
    await watcher?.beforePublish();
    deployed = await deployTo({
      project,
      source,
      capsule,
      manifest,
      queries: rehearsal.calls,
      confirmed: new Set(confirm),
      onPublished,
      unattended: watcher,
      signal,
    });
  } catch (thrown) {
    project.showDeployStep(step, "failed");
    if (!(thrown instanceof Unconfirmed)) throw thrown;
    const { confirmations } = thrown;
    const error = "Not deployed: a person must confirm it first.";
    const text = [...confirmationLines(confirmations, target, options), error].join("\n");
    return { ok: false, text, data: { error, confirmations } };
  }
  const { state, probed, ...probe } = summarizeProbe(rehearsal, deployed.unanswered);
  project.showDeployStep("probe", state);
  const warnings = [...caveats, ...probe.warnings, ...leaks];
  await project.setTarget(target);
  const { url, siteUrl = url, expiresAt, notes = [], confirmations = [], data } = deployed;
  const expiry = expiresAt
    ? [`It expires at ${expiresAt} unless it is claimed. The owner finds the claim link in the project's Publish tab.`]
    : [];
  const outcome = `${failed.length > 0 ? `Deployed although ${names} failed` : "Deployed"}: ${siteUrl}`;
  // A model would otherwise tell the person to send the link to their friends.
  const isLocal = project.actor !== "person" && isLoopback(siteUrl);
  const reach = isLocal ? ["That address opens only on the computer that runs the builder."] : [];
  const untried = probed && rehearsal.untried.length > 0 ? [probed] : [];
  const asked = confirmationLines(confirmations, target, options);
  return {
    ok: true,
    text: [...warnings, outcome, ...reach, ...expiry, ...notes, ...untried, ...asked].join("\n"),
    data: { ...data, url, siteUrl, target, expiresAt, warnings, probed, notes, confirmations },
  };
}

export const deployCommand = projectCommand({
  name: "deploy",
  usage: "[--target builtin|lakebed] [--force] [--confirm <id>]",
  help: [
    "Runs build, lint, tests and browse, publishes the app, and checks that it answers.",
    "  --target   Where to publish. The project remembers it for the next deploy.",
    "  --force    Deploy although lint, tests or browse fail, or a query always throws. For a person only.",
    "  --confirm  Accept a risk that an earlier deploy named. For a person only.",
  ].join("\n"),
  flags: { "--target": String, "--force": Boolean, "--confirm": [String] },
  maxArguments: 0,
  run({ project, args, signal }) {
    const options = { target: args["--target"], force: args["--force"], confirm: args["--confirm"] };
    return deploy(project, parseInput(DeployBody, options), signal);
  },
});
