import { Link } from "lakebed/client";
import { PAGE_SIZE } from "../shared/issues";
import { usePaginatedQuery } from "./api";
import { Day, Heading, KindLabel, StateIcon } from "./parts";
import { Button } from "./ui/button";
import { EmptyState, Skeleton } from "./ui/empty-state";

const ROW = "grid grid-cols-[2.5rem_1fr] items-baseline md:grid-cols-[3.5rem_1fr_20rem]";
const FACTS = "col-start-2 flex items-center gap-x-4 md:col-start-3 md:grid md:grid-cols-[7rem_1fr_auto] md:gap-0";

export function IssueList({ open }: { open: boolean }) {
  const { page, isDone, loadMore } = usePaginatedQuery("issues", { open }, { initialNumItems: PAGE_SIZE });
  return (
    <>
      <Heading title={open ? "Open issues" : "Closed issues"}>
        {open
          ? "Bugs, ideas and chores that still need someone. Anyone can file one, or join the discussion."
          : "What has been fixed, finished or set aside. Its author or the owner can reopen an issue."}
      </Heading>
      <div aria-hidden="true" class="border-t-2 border-foreground text-xs font-semibold text-muted-foreground">
        <div class={`${ROW} border-b py-2.5 max-md:hidden`}>
          <span>No.</span>
          <span>Title</span>
          <div class={FACTS}>
            <span>Kind</span>
            <span>Filed by</span>
            <span>Date</span>
          </div>
        </div>
      </div>
      <ul>
        {page.map(({ number, title, kind, author, createdAt }) => (
          <li key={number} class={`${ROW} group relative gap-y-1 border-b py-3`}>
            <span class="text-sm text-muted-foreground tabular-nums">#{number}</span>
            <Link
              to={`/issues/${number}`}
              class="pr-4 font-semibold wrap-anywhere underline-offset-4 group-hover:text-primary group-hover:underline after:absolute after:inset-0"
            >
              {title}
            </Link>
            <div class={`${FACTS} min-w-0 text-sm whitespace-nowrap text-muted-foreground`}>
              <KindLabel kind={kind} />
              <span class="truncate">{author}</span>
              <Day iso={createdAt} />
            </div>
          </li>
        ))}
      </ul>
      {page.length === 0 && !isDone && <Skeleton rows={6} class="mt-3" />}
      {page.length === 0 && isDone && (
        <EmptyState
          icon={<StateIcon open={!open} class="size-12 stroke-1 text-primary" />}
          title={`No ${open ? "open" : "closed"} issues`}
          description={
            open ? "All is in order. If you find something, file it." : "Issues move here once they are done."
          }
          class="border-b py-20"
        />
      )}
      {page.length > 0 && !isDone && (
        <Button variant="outline" class="mt-5 max-md:w-full md:ml-14" onClick={() => loadMore()}>
          Load more
        </Button>
      )}
    </>
  );
}
