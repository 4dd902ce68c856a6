import { probeHost } from "../../deploy/probe.ts";
import { publish } from "../../deploy/publish.ts";
import { claimSlug } from "../../deploy/slug.ts";
import { ApiError } from "../../protocol/errors.ts";
import { projectCommand, type Report } from "../command.ts";
import type { Project } from "../project.ts";
import { verifyBuild } from "../verify-build.ts";
import { reportBuild } from "./build.ts";
import { lint } from "./lint.ts";
import { privacyWarnings } from "./privacy.ts";
import { tests } from "./tests.ts";

const UNNAMED = "New app";

export async function deploy(project: Project, { force }: { force: boolean }, signal?: AbortSignal): Promise<Report> {
  if (force && project.actor !== "person")
    throw new ApiError("forbidden", "Only a person can deploy with --force. Fix what fails");
  const source = await project.source();
  const attempt = await verifyBuild(project, source, signal);
  const { loaded } = attempt;
  if (!loaded || attempt.diagnostics.length > 0) return reportBuild(attempt, "Not deployed: the build failed.");

  const gates = { lint: await lint(project, source, "builtin"), tests: await tests(project, source, "", signal) };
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

  const name = await project.name();
  const slug =
    (await project.slug()) ??
    (await claimSlug(project.objects, project.id, name === UNNAMED ? loaded.manifest.name : name));
  await project.recordLive({ slug });
  const url = `${await project.origin()}/a/${slug}/`;
  await publish(project.objects.live(), loaded.capsule, source, await project.grants());
  await probeHost(project.objects.live(), url);
  await project.recordLive({ slug, serving: loaded.capsule.hash });
  const text = `${failed.length > 0 ? `Deployed although ${names} failed` : "Deployed"}: ${url}`;
  return { ok: true, text: [...warnings, text].join("\n"), data: { url, target: "builtin", warnings } };
}

export const deployCommand = projectCommand({
  name: "deploy",
  usage: "[--force]",
  help: "Runs build, lint and tests, publishes the app, and checks that it answers.\n  --force  Deploy although lint or tests fail. For a person only.",
  flags: { "--force": Boolean },
  maxArguments: 0,
  run: ({ project, args, signal }) => deploy(project, { force: args["--force"] ?? false }, signal),
});
