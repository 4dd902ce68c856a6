import { deployBuiltin } from "../../deploy/builtin.ts";
import { type Deployed, type DeployWatcher, type Target, Unconfirmed } from "../../deploy/target.ts";
import { type Confirmation, DeployBody, type DeployStep, type DeployTarget } from "../../protocol/api.ts";
import { ApiError, parseInput } from "../../protocol/errors.ts";
import { isLoopback } from "../../protocol/sites.ts";
import { projectCommand, type Report } from "../command.ts";
import { openFirstPage } from "../first-page.ts";
import type { Project } from "../project.ts";
import { verifyBuild } from "../verify-build.ts";
import { reportBuild } from "./build.ts";
import { lint } from "./lint.ts";
import { privacyWarnings } from "./privacy.ts";
import { tests } from "./tests.ts";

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
  async function shown<T>(step: DeployStep, work: () => Promise<T>, passed: (result: T) => boolean): Promise<T> {
    let ok = false;
    project.showDeployStep(step, "running");
    try {
      const result = await work();
      ok = passed(result);
      return result;
    } finally {
      project.showDeployStep(step, ok ? "passed" : "failed");
    }
  }
  const gate = (step: DeployStep, check: () => Promise<Report>) => shown(step, check, ({ ok }) => ok);

  const attempt = await shown(
    "build",
    () => verifyBuild(project, source, signal),
    ({ diagnostics }) => diagnostics.length === 0,
  );
  const { loaded } = attempt;
  if (!loaded || attempt.diagnostics.length > 0) return reportBuild(attempt, "Not deployed: the build failed.");

  const atTarget = { ...project, profile: () => project.profile(target) };
  const gates = {
    lint: await gate("lint", () => lint(atTarget, source)),
    tests: await gate("tests", () => tests(atTarget, source, "", signal)),
    browse: await gate("browse", () => openFirstPage(atTarget, source, signal)),
  };
  const failed = Object.entries(gates).filter(([, { ok }]) => !ok);
  const names = failed.map(([name]) => name).join(" and ");
  if (failed.length > 0 && !force) {
    const error = `Not deployed: ${names} failed.`;
    return {
      ok: false,
      text: [...failed.map(([, { text }]) => text), error].join("\n"),
      data: { error, forceable: true },
    };
  }
  const warnings = await privacyWarnings(project, source, signal);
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
      confirmed: new Set(confirm),
      onPublished,
      unattended: watcher,
      signal,
    });
    project.showDeployStep(step, "passed");
  } catch (thrown) {
    project.showDeployStep(step, "failed");
    if (!(thrown instanceof Unconfirmed)) throw thrown;
    const { confirmations } = thrown;
    const error = "Not deployed: a person must confirm it first.";
    const text = [...confirmationLines(confirmations, target, options), error].join("\n");
    return { ok: false, text, data: { error, confirmations } };
  }
  await project.setTarget(target);
  const { url, siteUrl = url, expiresAt, notes = [], confirmations = [], data } = deployed;
  const expiry = expiresAt
    ? [`It expires at ${expiresAt} unless it is claimed. The owner finds the claim link in the project's Publish tab.`]
    : [];
  const outcome = `${failed.length > 0 ? `Deployed although ${names} failed` : "Deployed"}: ${siteUrl}`;
  // A model would otherwise tell the person to send the link to their friends.
  const isLocal = project.actor !== "person" && isLoopback(siteUrl);
  const reach = isLocal ? ["That address opens only on the computer that runs the builder."] : [];
  const asked = confirmationLines(confirmations, target, options);
  return {
    ok: true,
    text: [...warnings, outcome, ...reach, ...expiry, ...notes, ...asked].join("\n"),
    data: { ...data, url, siteUrl, target, expiresAt, warnings, notes, confirmations },
  };
}

export const deployCommand = projectCommand({
  name: "deploy",
  usage: "[--target builtin|lakebed] [--force] [--confirm <id>]",
  help: [
    "Runs build, lint, tests and browse, publishes the app, and checks that it answers.",
    "  --target   Where to publish. The project remembers it for the next deploy.",
    "  --force    Deploy although lint, tests or browse fail. For a person only.",
    "  --confirm  Accept a risk that an earlier deploy named. For a person only.",
  ].join("\n"),
  flags: { "--target": String, "--force": Boolean, "--confirm": [String] },
  maxArguments: 0,
  run({ project, args, signal }) {
    const options = { target: args["--target"], force: args["--force"], confirm: args["--confirm"] };
    return deploy(project, parseInput(DeployBody, options), signal);
  },
});
