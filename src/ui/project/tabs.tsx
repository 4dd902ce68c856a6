import {
  AppWindow,
  CalendarClock,
  Code,
  Database,
  Ellipsis,
  FolderGit2,
  Globe,
  History,
  type LucideIcon,
  MessageSquare,
  ScrollText,
  SlidersHorizontal,
  SquareTerminal,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { Link } from "../components/link.tsx";
import { Popover } from "../components/popover.tsx";
import { lazy } from "../lib/lazy.tsx";
import { projectPath, route } from "../lib/router.ts";
import { narrow } from "../lib/screen.ts";
import { Preview } from "../preview/preview.tsx";
import type { PaneProps } from "./project-store.ts";

interface Tab {
  /** Its part of the URL. */
  id: string;
  label: string;
  icon: LucideIcon;
  Pane: ComponentType<PaneProps>;
}

const tab = (label: string, icon: LucideIcon, load: () => Promise<ComponentType<PaneProps>>): Tab => ({
  id: label.toLowerCase(),
  label,
  icon,
  Pane: lazy(load),
});

const PREVIEW: Tab = { id: "preview", label: "Preview", icon: AppWindow, Pane: Preview };

/** What can show beside the chat. */
const TABS: Tab[] = [
  PREVIEW,
  tab("Code", Code, async () => (await import("../code/code-pane.tsx")).CodePane),
  tab("Data", Database, async () => (await import("../data/data-pane.tsx")).DataPane),
  tab("Jobs", CalendarClock, async () => (await import("../jobs/jobs-pane.tsx")).JobsPane),
  tab("Logs", ScrollText, async () => (await import("../logs/logs-pane.tsx")).LogsPane),
  tab("Terminal", SquareTerminal, async () => (await import("../terminal/terminal-pane.tsx")).TerminalPane),
  tab("History", History, async () => (await import("../history/history-pane.tsx")).HistoryPane),
  tab("GitHub", FolderGit2, async () => (await import("../github/github-pane.tsx")).GitHubPane),
  tab("Publish", Globe, async () => (await import("../publish/publish-pane.tsx")).PublishPane),
  tab("Settings", SlidersHorizontal, async () => (await import("../settings/settings-pane.tsx")).SettingsPane),
];

/** A phone has room for these beside Chat and More. */
const TABS_ON_PHONE = 2;

export const namedTab = (): Tab | undefined => TABS.find(({ id }) => id === route.value.tab);

export function TabBar({ projectId }: { projectId: string }) {
  const current = namedTab() ?? (narrow.value ? undefined : PREVIEW);
  const shown = narrow.value ? TABS.slice(0, TABS_ON_PHONE) : TABS;
  const hidden = current && !shown.includes(current) ? current : undefined;
  const linkTo = (target: Tab, onFollow?: () => void) => (
    <Link
      key={target.id}
      to={projectPath(projectId, target.id)}
      current={target === current}
      title={target.label}
      onFollow={onFollow}
    >
      <target.icon /> <span>{target.label}</span>
    </Link>
  );
  return (
    <nav class="tab-bar" aria-label="Project">
      {narrow.value && (
        <Link to={projectPath(projectId)} current={!current}>
          <MessageSquare /> <span>Chat</span>
        </Link>
      )}
      {shown.map((target) => linkTo(target))}
      {narrow.value && (
        <Popover
          narrow
          class={hidden ? "current" : ""}
          icon={hidden?.icon ?? Ellipsis}
          label={hidden ? `More tabs: ${hidden.label}` : "More tabs"}
          text={hidden?.label ?? "More"}
        >
          {(close: () => void) => TABS.slice(TABS_ON_PHONE).map((target) => linkTo(target, close))}
        </Popover>
      )}
    </nav>
  );
}

/** Preview stays mounted, so that the app keeps its state behind another tab. */
export function Panes({ project }: PaneProps) {
  const current = namedTab() ?? PREVIEW;
  return (
    <div class="panes">
      {!narrow.value && <TabBar projectId={project.id} />}
      {[...new Set([PREVIEW, current])].map((shown) => (
        <section key={shown.id} class="pane" aria-label={shown.label} hidden={shown !== current}>
          <shown.Pane project={project} />
        </section>
      ))}
    </div>
  );
}
