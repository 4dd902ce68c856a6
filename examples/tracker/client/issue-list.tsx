import { Link } from "lakebed/client";
import { PAGE_SIZE } from "../shared/issues";
import { usePaginatedQuery } from "./api";
import { Byline, CARD, Empty, KindBadge, PLAIN_BUTTON } from "./parts";

function Tab({ to, current, label }: { to: string; current: boolean; label: string }) {
  return (
    <Link
      to={to}
      aria-current={current ? "page" : undefined}
      class={`-mb-px border-b-2 py-3 text-sm font-medium ${current ? "border-blue-700 text-blue-700" : "border-transparent text-slate-600 hover:text-slate-900"}`}
    >
      {label}
    </Link>
  );
}

export function IssueList({ open }: { open: boolean }) {
  const { page, isDone, loadMore } = usePaginatedQuery("issues", { open }, { initialNumItems: PAGE_SIZE });
  return (
    <>
      <section class={`${CARD} overflow-hidden`}>
        <nav class="flex gap-6 border-b border-slate-200 px-5">
          <Tab to="/" current={open} label="Open" />
          <Tab to="/closed" current={!open} label="Closed" />
        </nav>
        <ul class="divide-y divide-slate-100">
          {page.map((issue) => (
            <li key={issue.number} class="relative flex items-center gap-3 px-5 py-3 hover:bg-slate-50">
              <span class="w-8 shrink-0 text-sm text-slate-500 tabular-nums">#{issue.number}</span>
              <Link
                to={`/issues/${issue.number}`}
                class="min-w-0 flex-1 font-medium wrap-anywhere after:absolute after:inset-0"
              >
                {issue.title}
              </Link>
              <KindBadge kind={issue.kind} />
              <span class="hidden w-32 truncate text-right sm:block">
                <Byline {...issue} />
              </span>
            </li>
          ))}
        </ul>
        {page.length === 0 && <Empty text={isDone ? `No ${open ? "open" : "closed"} issues.` : "Loading…"} />}
      </section>
      {page.length > 0 && !isDone && (
        <button type="button" class={`${PLAIN_BUTTON} self-center`} onClick={() => loadMore()}>
          Load more
        </button>
      )}
    </>
  );
}
