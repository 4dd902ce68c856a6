import { AppWindow, Globe } from "lucide-preact";
import type { ComponentType } from "preact";
import type { AppKind } from "../../protocol/data.ts";
import { Link } from "../components/link.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { Segmented } from "../components/segmented.tsx";
import { navigate, projectPath, route } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";

const APPS = [
  { value: "preview", label: "Preview", icon: AppWindow },
  { value: "live", label: "Live app", icon: Globe },
] as const;

/** The app that the URL names, as in `data/live/todos`. */
export const shownApp = (): AppKind => (route.value.subject.split("/")[0] === "live" ? "live" : "preview");

export function AppSwitch({ project }: PaneProps) {
  const choice = {
    get value() {
      return shownApp();
    },
    set value(app: AppKind) {
      navigate(projectPath(project.id, route.value.tab, app));
    },
  };
  return <Segmented label="Which app" options={APPS} value={choice} />;
}

export const NoLiveApp = ({ project }: PaneProps) => (
  <Placeholder
    title="Nothing is live here"
    text="This shows an app on built-in hosting. An app on Lakebed keeps its data and its log there."
  >
    <Link class="button plain" to={projectPath(project.id, "publish")}>
      Go to Publish
    </Link>
  </Placeholder>
);

/** A pane that shows Preview or the live app, whichever the URL names, and `Absent` while nothing is live. */
export const paneOfApp =
  (Shown: ComponentType<PaneProps & { app: AppKind }>, Absent: ComponentType<PaneProps> = NoLiveApp) =>
  ({ project }: PaneProps) => {
    const app = shownApp();
    if (app === "preview" || project.state.value?.live) return <Shown key={app} project={project} app={app} />;
    return (
      <>
        <header class="pane-bar">
          <AppSwitch project={project} />
        </header>
        <Absent project={project} />
      </>
    );
  };
