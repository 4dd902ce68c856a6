import { Link, navigate, Route, Router, Routes, useParams } from "lakebed/client";
import { MAX_NAME_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { LineForm } from "./line-form";
import { Room } from "./room";

const pathOf = (room: string) => `/rooms/${encodeURIComponent(room)}`;

function Page() {
  const rooms = useQuery("rooms");
  const nickname = useQuery("nickname");
  const openRoom = useMutation("openRoom");
  const setNickname = useMutation("setNickname");
  const current = useParams().name ?? rooms?.find((name) => name === "general") ?? rooms?.[0];

  return (
    <div class="flex h-dvh flex-col bg-white text-zinc-900 md:flex-row">
      <aside class="flex shrink-0 flex-col gap-3 bg-violet-950 p-3 text-white md:w-60">
        <div class="flex items-baseline justify-between gap-x-3 px-2 md:flex-col md:pt-1">
          <h1 class="shrink-0 text-lg font-bold tracking-tight">Chat rooms</h1>
          <p class="max-w-full truncate text-sm text-violet-200">{nickname && `You are ${nickname}`}</p>
        </div>
        <nav aria-label="Rooms" class="flex gap-0.5 overflow-auto md:flex-1 md:flex-col">
          {rooms?.map((name) => (
            <Link
              key={name}
              to={pathOf(name)}
              aria-current={name === current ? "page" : undefined}
              class={`shrink-0 truncate rounded-lg px-3 py-1.5 ${name === current ? "bg-violet-600 font-medium" : "text-violet-200 hover:bg-white/10"}`}
            >
              # {name}
            </Link>
          ))}
        </nav>
        <div class="flex gap-2 md:flex-col">
          <LineForm
            dark
            label="New room"
            placeholder="New room"
            action="Open"
            maxLength={MAX_NAME_LENGTH}
            onSubmit={async (title) => navigate(pathOf(await openRoom(title)))}
          />
          <LineForm
            dark
            label="Nickname"
            placeholder="Nickname"
            action="Save"
            maxLength={MAX_NAME_LENGTH}
            onSubmit={setNickname}
          />
        </div>
      </aside>
      <main class="flex min-h-0 min-w-0 flex-1 flex-col">
        {current ? (
          <Room key={current} name={current} />
        ) : (
          <p class="m-auto text-zinc-500">{rooms ? "Open a room to start." : "Loading…"}</p>
        )}
      </main>
    </div>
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
