import { randomId } from "../protocol/digest.ts";
import { appHostName, type ProjectObjects } from "../protocol/objects.ts";

function slugOf(name: string): string {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (
    plain
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 40)
      .replace(/^-|-$/g, "") || "app"
  );
}

/** Claims a public name that is made from `name`, with a suffix when another app has it. */
export async function claimSlug(objects: ProjectObjects, projectId: string, name: string): Promise<string> {
  let slug = slugOf(name);
  while (!(await objects.slug(slug).claim(appHostName(projectId, "live")))) slug = `${slugOf(name)}-${randomId(3)}`;
  return slug;
}
