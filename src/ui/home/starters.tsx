import { useSignal } from "@preact/signals";
import {
  CalendarCheck,
  ClipboardList,
  ListChecks,
  type LucideIcon,
  MessagesSquare,
  Package,
  SquareKanban,
  Webhook,
} from "lucide-preact";
import type { StarterInfo } from "../../protocol/api.ts";
import { Button, Spinner } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { navigate, projectPath } from "../lib/router.ts";
import { useTask } from "../lib/task.ts";

const ICONS: Record<string, LucideIcon> = {
  booking: CalendarCheck,
  chat: MessagesSquare,
  "signup-sheet": ClipboardList,
  todos: ListChecks,
  tracker: SquareKanban,
  "webhook-inbox": Webhook,
};

export function Starters() {
  const { value, error, load } = useResource("GET /v1/starters", {});
  const task = useTask();
  const opening = useSignal<string>();

  const open = (starter?: string) =>
    task.run(async () => {
      opening.value = starter;
      const { id } = await api("POST /v1/projects", { body: { starter } });
      navigate(projectPath(id, "preview"));
    });

  function card({ id, title, description }: Omit<StarterInfo, "id"> & { id?: string }) {
    const Icon = ICONS[id ?? ""] ?? Package;
    return (
      <li key={id}>
        <button type="button" class="card" onClick={() => open(id)}>
          <span class="card-icon">{task.busy.value && opening.value === id ? <Spinner /> : <Icon />}</span>
          <strong>{title}</strong>
          <span class="muted">{description}</span>
        </button>
      </li>
    );
  }

  return (
    <section class="stack" aria-labelledby="starters">
      <header class="section-heading">
        <h2 id="starters">Starters</h2>
        <p class="muted">Working apps to preview, change and deploy. They need no model key.</p>
      </header>
      <Problem text={error.value} action={<Button onClick={load}>Try again</Button>} />
      <Problem text={task.error.value} />
      {value.value && (
        <ul class="cards">
          {value.value.starters.map(card)}
          {card({ title: "Blank app", description: "One query and one page, for building up from nothing." })}
        </ul>
      )}
    </section>
  );
}
