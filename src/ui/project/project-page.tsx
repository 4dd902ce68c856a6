import { ExternalLink, Hammer, Rocket, UsersRound, WifiOff } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { AccountMenu } from "../account/account-menu.tsx";
import { Chat } from "../chat/chat.tsx";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Logo } from "../components/logo.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { isRerunShortcut, RERUN_SHORTCUT } from "../lib/keyboard.ts";
import { projectPath, route } from "../lib/router.ts";
import { narrow } from "../lib/screen.ts";
import { storedNames } from "../lib/stored.ts";
import { useTitle } from "../lib/title.ts";
import { DeployDialog } from "../publish/deploy-dialog.tsx";
import { liveAppOf } from "../publish/live-address.tsx";
import { Divider } from "./divider.tsx";
import { type PaneProps, ProjectStore } from "./project-store.ts";
import { namedTab, Panes, TabBar } from "./tabs.tsx";

function Actions({ project }: PaneProps) {
  const live = liveAppOf(project);
  const behind = live?.isBehind;
  return (
    <div class="row end project-actions">
      {live && (
        <a
          class={behind ? "live-link behind" : "live-link"}
          href={live.url}
          target="_blank"
          rel="noopener noreferrer"
          aria-label={behind ? "Live app, older than Preview" : "Live app"}
          title={behind ? "Preview has changes that are not deployed" : live.url}
        >
          <span>{behind ? "Live app, older than Preview" : "Live app"}</span>
          <ExternalLink />
        </a>
      )}
      <Button
        icon={Hammer}
        label="Build"
        class="build"
        title={`Build and rerun (${RERUN_SHORTCUT})`}
        busy={project.building.busy.value}
        onClick={project.rerun}
      >
        Build
      </Button>
      <Link class="button plain share" to={projectPath(project.id, "settings")}>
        <UsersRound /> Share
      </Link>
      <Button variant="primary" icon={Rocket} onClick={() => project.deployment.start()}>
        {project.deployment.task.busy.value ? "Deploying…" : "Deploy"}
      </Button>
      <AccountMenu />
    </div>
  );
}

export function ProjectPage({ id }: { id: string }) {
  const project = useMemo(() => new ProjectStore(id), [id]);
  const state = project.state.value;
  useTitle(state?.name);
  const { chatId } = route.value;
  useLayoutEffect(() => project.open(chatId), [project, chatId]);

  // Edits that an earlier visit left unsaved are saved now, whichever tab shows.
  useEffect(() => {
    if (storedNames(project.draftPrefix).length > 0)
      import("../code/code-store.ts").then(({ codeOf }) => codeOf(project));
  }, [project]);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!isRerunShortcut(event) || event.defaultPrevented) return;
      event.preventDefault();
      project.rerun();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [project]);

  if (!state) {
    if (!project.problem.value) return <Loading label="Opening the project" />;
    return (
      <Placeholder title="This project did not open" text={project.problem.value}>
        <Link class="button plain" to="/">
          Back to your projects
        </Link>
      </Placeholder>
    );
  }

  return (
    <div class="project" data-front={namedTab() ? "panes" : "chat"}>
      <header class="top-bar">
        <div class="project-title">
          <Link to="/" label="All projects" class="button quiet icon-only">
            <Logo />
          </Link>
          <h1>{state.name}</h1>
        </div>
        <Actions project={project} />
      </header>
      {narrow.value && <TabBar projectId={id} />}
      <div role="status">
        {project.offline.value && (
          <p class="offline warning">
            <WifiOff /> Connection lost. Reconnecting…
          </p>
        )}
      </div>
      <main>
        <Chat key={project.chat.id} project={project} />
        <Divider />
        <Panes project={project} />
      </main>
      <DeployDialog project={project} />
    </div>
  );
}
