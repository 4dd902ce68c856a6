import { Check, MessagesSquare, Pencil, SquarePen, Trash2 } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { ChatSummary } from "../../protocol/chat.ts";
import { MAIN_CHAT } from "../../protocol/chat-rules.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Menu } from "../components/menu.tsx";
import { Popover } from "../components/popover.tsx";
import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { navigate, projectPath, route } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";

const titleOf = (chat?: ChatSummary) => chat?.title ?? "New chat";

/** The chat's title, which opens the list of the project's chats. */
export function ChatList({ project }: PaneProps) {
  const { chat } = project;
  const list = useResource("GET /v1/projects/{id}/chats", { id: project.id }, project.revisions.chats.value);
  const chats = list.value.value?.chats;
  const current = chats?.find(({ id }) => id === chat.id);
  const show = (id: string, options = {}) =>
    navigate(projectPath(project.id, route.value.tab, route.value.subject, id), options);

  // Another member may delete the chat that is open.
  useEffect(() => {
    if (!chats || current) return;
    chat.leave();
    show(MAIN_CHAT, { replace: true });
  }, [chats, current]);

  const create = () =>
    chat.asking.run(async () => {
      const { id } = await api("POST /v1/projects/{id}/chats", { id: project.id });
      await list.load();
      show(id);
    });
  const rename = () =>
    ask({
      title: "Rename the chat",
      field: { label: "Title", initial: current?.title ?? "" },
      action: "Rename",
      run: (title) =>
        api("PATCH /v1/projects/{id}/chats/{chatId}", { id: project.id, chatId: chat.id, body: { title } }),
    });
  const remove = () =>
    ask({
      title: "Delete this chat?",
      text: "Its messages and pictures are erased, queued ones too, and its run is stopped. The files and their versions stay.",
      action: "Delete",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/chats/{chatId}", { id: project.id, chatId: chat.id }),
    });

  const context = [...chat.runs.value.values()].findLast((run) => run.context)?.context;
  const share = context && Math.max(1, Math.round((100 * context.used) / context.size));
  return (
    <header class="chat-header">
      <Popover icon={MessagesSquare} class="chat-title" label={`Chats: ${titleOf(current)}`} text={titleOf(current)}>
        {(close: () => void) => (
          <div>
            {chats?.map((other) => (
              <button
                key={other.id}
                type="button"
                class="choice"
                aria-pressed={other === current}
                onClick={() => {
                  close();
                  show(other.id);
                }}
              >
                <Check class="tick" />
                <span class="name">{titleOf(other)}</span>
              </button>
            ))}
          </div>
        )}
      </Popover>
      <div class="row end">
        {share && (
          <small title="How much of the model's memory this chat fills. Near the end, early messages are summarised.">
            {share}% of context
          </small>
        )}
        <Button variant="quiet" icon={SquarePen} label="Start a new chat" onClick={create} />
        <Menu
          label="Chat actions"
          items={[
            { icon: Pencil, label: "Rename", run: rename },
            { icon: Trash2, label: "Delete", run: remove },
          ]}
        />
      </div>
    </header>
  );
}
