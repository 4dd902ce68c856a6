import { useState } from "preact/hooks";
import { useMutation, useQuery } from "./api";
import { Body, Headers } from "./payload";
import { Button } from "./ui/button";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { Icon } from "./ui/icon";
import { Tabs } from "./ui/tabs";
import { toast } from "./ui/toast";

export const INBOX = "M12 3v11m-4.5-4.5L12 14l4.5-4.5M4 14v6h16v-6";

const VIEWS = ["Body", "Headers"] as const;

/** Most services name the event in one of these fields. */
const summaryOf = (body: string) =>
  /"(?:event|type|action)"\s*:\s*"([^"]+)"/.exec(body)?.[1] ?? (body.slice(0, 80) || "(empty)");

export function Deliveries() {
  const deliveries = useQuery("deliveries");
  const remove = useMutation("remove");
  const [chosenId, setChosenId] = useState("");
  const [view, setView] = useState<(typeof VIEWS)[number]>("Body");

  if (!deliveries) return <Skeleton rows={4} class="p-4" />;
  const chosen = deliveries.find(({ id }) => id === chosenId) ?? deliveries[0];
  if (!chosen) {
    return (
      <EmptyState
        icon={<Icon d={INBOX} class="size-14 rounded-xl border bg-card stroke-[1.5] p-3.5 text-primary" />}
        title="Waiting for the first delivery"
        description="Give your address to a service, or send a test. It shows here with no reload."
        class="dotted min-h-104"
      />
    );
  }

  const actions = (
    <Button
      variant="ghost"
      aria-label={`Delete delivery ${chosen.number}`}
      class="self-center px-3 text-muted-foreground hover:text-destructive"
      onClick={() => remove(chosen.id).catch((failure) => toast.error(failure.message))}
    >
      <Icon d="M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13" />
      Delete
    </Button>
  );

  return (
    <div class="grid min-h-104 grid-cols-1 max-md:content-start md:grid-cols-[22rem_minmax(0,1fr)]">
      <ul class="max-h-56 overflow-y-auto md:max-h-144 md:border-r">
        {deliveries.map(({ id, number, body, bytes, createdAt }) => (
          <li key={id} class="border-b">
            <button
              type="button"
              aria-current={id === chosen.id}
              onClick={() => setChosenId(id)}
              class="grid w-full cursor-pointer grid-cols-[2.25rem_1fr_auto] items-baseline gap-x-2 gap-y-0.5 border-l-2 border-transparent px-4 py-3 text-left font-mono text-xs text-muted-foreground -outline-offset-2 hover:bg-muted/50 aria-[current=true]:border-primary aria-[current=true]:bg-muted"
            >
              <span>#{number}</span>
              <span class="truncate text-sm text-foreground">{summaryOf(body)}</span>
              <time dateTime={createdAt}>{new Date(createdAt).toLocaleTimeString([], { hour12: false })}</time>
              <span class="col-start-2">{bytes} bytes</span>
            </button>
          </li>
        ))}
      </ul>
      <Tabs label="Part" tabs={VIEWS} value={view} onChange={setView} actions={actions} class="gap-0 bg-background/60">
        {view === "Body" ? <Body body={chosen.body} /> : <Headers headers={chosen.headers} />}
      </Tabs>
    </div>
  );
}
