import { ErrorBoundary, Link, navigate, Route, Router, Routes, useParams } from "lakebed/client";
import { MAX_NAME_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { Face } from "./avatar";
import { Nickname } from "./nickname";
import { Room } from "./room";
import { AppShell } from "./ui/app-shell";
import { Button } from "./ui/button";
import { EmptyState } from "./ui/empty-state";
import { Input } from "./ui/field";
import { Icon } from "./ui/icon";
import { useLine } from "./use-line";
import "./styles.css";

const pathOf = (room: string) => `/rooms/${encodeURIComponent(room)}`;

function NewRoom() {
  const openRoom = useMutation("openRoom");
  const { onSubmit, input } = useLine(async (title) => navigate(pathOf(await openRoom(title))));
  return (
    <form onSubmit={onSubmit} class="relative shrink-0 max-md:w-40 md:mt-2">
      <Input
        {...input}
        aria-label="New room"
        placeholder="New room"
        maxLength={MAX_NAME_LENGTH}
        class="border-dashed bg-transparent pr-10 pl-4 -outline-offset-2"
      />
      <Button type="submit" variant="ghost" size="icon" aria-label="Open" class="absolute top-1 right-1 size-8">
        <Icon d="M12 5v14M5 12h14" />
      </Button>
    </form>
  );
}

function Page() {
  const rooms = useQuery("rooms");
  const current = useParams().name ?? rooms?.find((name) => name === "general") ?? rooms?.[0];

  const brand = (
    <h1 class="flex items-center gap-2.5 text-2xl font-extrabold tracking-tight md:px-2 md:py-2.5">
      <Face class="size-8 text-primary [--features:light-dark(var(--color-sun),var(--color-ink))]" />
      Chat rooms
    </h1>
  );
  const nav = (
    <>
      {rooms?.map((name) => (
        <Link key={name} to={pathOf(name)} aria-current={name === current ? "page" : undefined}>
          <span class="truncate"># {name}</span>
        </Link>
      ))}
      {rooms && <NewRoom />}
    </>
  );

  return (
    <AppShell sidebar brand={brand} nav={nav} actions={<Nickname />} class="flex min-h-0 max-w-none flex-col p-0">
      <div class="border-b px-4 py-3 md:px-8 md:py-5">
        <h2 class="truncate text-xl font-bold tracking-tight md:text-3xl">{current ? `#${current}` : "Welcome"}</h2>
        <p class="text-sm text-muted-foreground md:text-base">Drop in and talk, live, with whoever is here.</p>
      </div>
      <div class="grid min-h-0 flex-1 grid-cols-1 grid-rows-1 *:flex *:flex-col">
        <ErrorBoundary key={current}>
          {current && <Room name={current} />}
          {rooms && !current && <EmptyState title="No rooms yet" description="Name one to open it." class="flex-1" />}
        </ErrorBoundary>
      </div>
    </AppShell>
  );
}

export function App() {
  return (
    <Router>
      <Routes>
        <Route path="/rooms/:name" element={<Page />} />
        <Route path="*" element={<Page />} />
      </Routes>
    </Router>
  );
}
