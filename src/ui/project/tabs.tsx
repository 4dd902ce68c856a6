import { AppWindow, type LucideIcon, MessageSquare, SlidersHorizontal } from "lucide-preact";
import type { ComponentType } from "preact";
import { Link } from "../components/link.tsx";
import { projectPath, route } from "../lib/router.ts";
import { Preview } from "../preview/preview.tsx";
import type { ProjectStore } from "./project-store.ts";
import { Settings } from "./settings.tsx";

interface Tab {
  /** The last part of the tab's URL. */
  id: string;
  label: string;
  icon: LucideIcon;
  Pane: ComponentType<{ project: ProjectStore }>;
}

/** What can show beside the chat. The first shows when the URL names none. */
const TABS: Tab[] = [
  { id: "preview", label: "Preview", icon: AppWindow, Pane: Preview },
  { id: "settings", label: "Settings", icon: SlidersHorizontal, Pane: Settings },
];

export const namedTab = (): Tab | undefined => TABS.find(({ id }) => id === route.value.tab);

export function TabBar({ projectId, narrow }: { projectId: string; narrow: boolean }) {
  const current = namedTab() ?? (narrow ? undefined : TABS[0]);
  return (
    <nav class="tab-bar" aria-label="Project">
      {narrow && (
        <Link to={projectPath(projectId)} current={!current}>
          <MessageSquare /> Chat
        </Link>
      )}
      {TABS.map((tab) => (
        <Link key={tab.id} to={projectPath(projectId, tab.id)} current={tab === current}>
          <tab.icon /> {tab.label}
        </Link>
      ))}
    </nav>
  );
}

/** Every pane stays mounted, so that the app in Preview keeps its state behind another tab. */
export function Panes({ project }: { project: ProjectStore }) {
  const current = namedTab() ?? TABS[0];
  return (
    <div class="panes">
      {TABS.map((tab) => (
        <section key={tab.id} class="pane" aria-label={tab.label} hidden={tab !== current}>
          <tab.Pane project={project} />
        </section>
      ))}
    </div>
  );
}
