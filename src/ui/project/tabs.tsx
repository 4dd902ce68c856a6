import {
  AppWindow,
  CalendarClock,
  Code,
  ContactRound,
  CreditCard,
  Database,
  Ellipsis,
  FolderGit2,
  Globe,
  History,
  type LucideIcon,
  Mail,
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
import { useFittingTabs } from "./fitting-tabs.ts";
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

/** What can show beside the chat, the most used first: those that do not fit go under More. */
const TABS: Tab[] = [
  PREVIEW,
  tab("Data", Database, async () => (await import("../data/data-pane.tsx")).DataPane),
  tab("Publish", Globe, async () => (await import("../publish/publish-pane.tsx")).PublishPane),
  tab("Code", Code, async () => (await import("../code/code-pane.tsx")).CodePane),
  tab("Users", ContactRound, async () => (await import("../users/users-pane.tsx")).UsersPane),
  tab("Mail", Mail, async () => (await import("../mail/mail-pane.tsx")).MailPane),
  tab("Payments", CreditCard, async () => (await import("../payments/payments-pane.tsx")).PaymentsPane),
  tab("History", History, async () => (await import("../history/history-pane.tsx")).HistoryPane),
  tab("Jobs", CalendarClock, async () => (await import("../jobs/jobs-pane.tsx")).JobsPane),
  tab("Logs", ScrollText, async () => (await import("../logs/logs-pane.tsx")).LogsPane),
  tab("Terminal", SquareTerminal, async () => (await import("../terminal/terminal-pane.tsx")).TerminalPane),
  tab("GitHub", FolderGit2, async () => (await import("../github/github-pane.tsx")).GitHubPane),
  tab("Settings", SlidersHorizontal, async () => (await import("../settings/settings-pane.tsx")).SettingsPane),
];

export const namedTab = (): Tab | undefined => TABS.find(({ id }) => id === route.value.tab);

export function TabBar({ projectId }: { projectId: string }) {
  const current = namedTab() ?? (narrow.value ? undefined : PREVIEW);
  const { ruler, count } = useFittingTabs();
  // On a phone, Chat is the first of them.
  const shown = TABS.slice(0, narrow.value ? count - 1 : count);
  const more = TABS.slice(shown.length);
  const hidden = more.find((target) => target === current);
  const linkTo = (target: Tab, onFollow?: () => void) => (
    <Link key={target.id} to={projectPath(projectId, target.id)} current={target === current} onFollow={onFollow}>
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
      {more.length > 0 && (
        <Popover
          narrow
          class={hidden ? "current" : ""}
          icon={hidden?.icon ?? Ellipsis}
          label={hidden ? `More tabs: ${hidden.label}` : "More tabs"}
          text={hidden?.label ?? "More"}
        >
          {(close: () => void) => more.map((target) => linkTo(target, close))}
        </Popover>
      )}
      <div ref={ruler} class="tab-ruler" aria-hidden="true">
        {narrow.value && <span class="tab-copy" data-label="Chat" />}
        {TABS.map(({ id, label }) => (
          <span key={id} class="tab-copy" data-label={label} />
        ))}
      </div>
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
