import { probeHost } from "./probe.ts";
import { publish } from "./publish.ts";
import { claimSlug } from "./slug.ts";
import type { Deployed, DeployJob } from "./target.ts";

const UNNAMED = "New app";

export async function deployBuiltin({ project, source, capsule, manifest }: DeployJob): Promise<Deployed> {
  const name = await project.name();
  const slug =
    (await project.slug()) ?? (await claimSlug(project.objects, project.id, name === UNNAMED ? manifest.name : name));
  await project.recordLive({ slug });
  const url = `${await project.origin()}/a/${slug}/`;
  await publish(project.objects.live(), capsule, source, await project.grants());
  await probeHost(project.objects.live(), url);
  await project.recordLive({ slug, serving: capsule.hash });
  return { url };
}
