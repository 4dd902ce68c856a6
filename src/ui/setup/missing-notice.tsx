import type { SetupItem } from "../../protocol/setup.ts";
import { missingLine } from "../../protocol/setup-names.ts";
import { Link } from "../components/link.tsx";
import { Notice } from "../components/notice.tsx";
import { projectPath } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";

/** What a deploy went ahead without. */
export function MissingNotice({ project, missing }: PaneProps & { missing: SetupItem[] }) {
  if (missing.length === 0) return null;
  const link = (
    <Link class="button plain" to={projectPath(project.id, "publish")} onFollow={project.deployment.hide}>
      Set up
    </Link>
  );
  return (
    <Notice tone="warning" action={link}>
      {missing.map(missingLine).join("\n")}
    </Notice>
  );
}
