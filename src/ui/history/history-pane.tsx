import { type Signal, useSignal, useSignalEffect } from "@preact/signals";
import { AppWindow, Bookmark, ChevronLeft, FileDiff, RotateCcw } from "lucide-preact";
import type { Version } from "../../protocol/versions.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/checkbox.tsx";
import { FileDiffs } from "../components/file-diffs.tsx";
import { Link } from "../components/link.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Segmented } from "../components/segmented.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import { navigate, projectPath, route } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { nameOf, RestoreDialog } from "./restore-dialog.tsx";
import { VersionApp } from "./version-app.tsx";

const VIEWS = [
  { value: "changes", label: "Changes", icon: FileDiff },
  { value: "app", label: "Try it", icon: AppWindow },
] as const;

interface VersionProps extends PaneProps {
  version: Version;
  isNewest: boolean;
  /** Holds the version's id while it is being tried or restored, so that a newer one does not take its place. */
  inUse: Signal<string | undefined>;
}

function VersionView({ project, version, isNewest, inUse }: VersionProps) {
  const which = { id: project.id, version: version.id };
  const diff = useResource("GET /v1/projects/{id}/versions/{version}/diff", which);
  const view = useSignal<"changes" | "app">("changes");
  const [withData, isRestoring] = [useSignal(false), useSignal(false)];
  useSignalEffect(() => {
    inUse.value = view.value === "app" || isRestoring.value ? version.id : undefined;
  });
  const setRestoring = (value: boolean) => () => {
    isRestoring.value = value;
  };
  const bookmark = () =>
    ask({
      title: "Bookmark this version",
      text: version.name
        ? "An empty name removes the bookmark."
        : `It keeps these files, and Preview's data as it ${isNewest ? "is now" : "was then"}.`,
      field: { label: "Name", initial: version.name ?? "", optional: version.name !== null },
      action: "Save",
      async run(name) {
        const body = { name: name || null, currentData: version.name === null };
        const { id } = await api("PATCH /v1/projects/{id}/versions/{version}", { ...which, body });
        if (id !== version.id) navigate(projectPath(project.id, "history", id));
      },
    });
  return (
    <div class="split-main">
      <header class="pane-bar">
        <Link class="button quiet icon-only back" label="All versions" to={projectPath(project.id, "history")}>
          <ChevronLeft />
        </Link>
        <h2>{nameOf(version)}</h2>
        <Button variant="quiet" icon={Bookmark} label="Bookmark" onClick={bookmark} />
        <Segmented label="Show" options={VIEWS} value={view} />
        {(!isNewest || version.data === "kept") && (
          <Button icon={RotateCcw} onClick={setRestoring(true)}>
            Restore…
          </Button>
        )}
      </header>
      {view.value === "changes" ? (
        <div class="pane-content">
          <FileDiffs diff={diff} />
        </div>
      ) : (
        <>
          <div class="pane-bar">
            <Checkbox label="With its own data" value={withData} disabled={version.data !== "kept"} />
            <small>This is a copy. Nothing that you do in it is kept.</small>
          </div>
          <VersionApp key={withData.value} project={project} version={version.id} withData={withData.value} />
        </>
      )}
      {isRestoring.value && (
        <RestoreDialog
          project={project}
          title={`Restore version ${version.id}?`}
          versionId={version.id}
          withData={withData.value}
          onClose={setRestoring(false)}
        />
      )}
    </div>
  );
}

export function HistoryPane({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/versions", { id: project.id }, project.revisions.versions.value);
  const inUse = useSignal<string>();
  return (
    <Loaded resource={list} label="Loading the versions">
      {({ versions }) => {
        const named = versions.find(({ id }) => id === route.value.subject);
        const shown = named ?? versions.find(({ id }) => id === inUse.value) ?? versions[0];
        return (
          <div class="split" data-front={named ? "main" : "side"}>
            <nav class="split-side" aria-label="Versions">
              {versions.map((version) => (
                <Link
                  key={version.id}
                  class="choice version"
                  to={projectPath(project.id, "history", version.id)}
                  current={version === shown}
                >
                  <span class="name">
                    {nameOf(version)}
                    <small>{`Version ${version.id} · ${formatTime(version.createdAt)}`}</small>
                  </span>
                  {version.name && <Bookmark class="tick" role="img" aria-label="Bookmarked" />}
                </Link>
              ))}
            </nav>
            {shown && (
              <VersionView
                key={shown.id}
                project={project}
                version={shown}
                isNewest={shown === versions[0]}
                inUse={inUse}
              />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
