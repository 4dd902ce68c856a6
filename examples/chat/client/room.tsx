import type { QueryResult } from "lakebed/server";
import type app from "../server/index";
import { MAX_MESSAGE_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { Avatar, Face } from "./avatar";
import { Button } from "./ui/button";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { Input } from "./ui/field";
import { Icon } from "./ui/icon";
import { toast } from "./ui/toast";
import { useLine } from "./use-line";

type Message = NonNullable<QueryResult<typeof app, "messages">>[number];

const RUN_MS = 5 * 60_000;

const timeOf = (iso: string) =>
  new Date(iso).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });

/** Messages that one person sends in a row share a heading. */
const goesOn = (before: Message | undefined, { author, mine, createdAt }: Message) =>
  before?.author === author && before.mine === mine && Date.parse(createdAt) - Date.parse(before.createdAt) < RUN_MS;

function Bubble({ message, isFirst }: { message: Message; isFirst: boolean }) {
  const deleteMessage = useMutation("deleteMessage");
  const { id, author, body, createdAt, mine } = message;
  return (
    <li class={`group flex gap-3 ${isFirst ? "mt-4" : "mt-1"} ${mine ? "justify-end" : ""}`}>
      {!mine && <div class="w-9 shrink-0 pt-0.5">{isFirst && <Avatar name={author} />}</div>}
      <div class={`grid max-w-[min(34rem,85%)] gap-1 ${mine ? "justify-items-end" : "justify-items-start"}`}>
        <div class={isFirst ? "flex items-baseline gap-2 px-1 text-sm" : "sr-only"}>
          <span class="font-semibold">{author}</span>
          <time dateTime={createdAt} class="text-xs text-muted-foreground">
            {timeOf(createdAt)}
          </time>
        </div>
        <div class="flex flex-row-reverse items-center gap-1">
          <p
            class={`rounded-lg px-4 py-2 wrap-anywhere ${mine ? "rounded-tr-[0.3rem] bg-sun text-ink" : "rounded-tl-[0.3rem] bg-muted"}`}
          >
            {body}
          </p>
          {mine && (
            <Button
              variant="ghost"
              size="icon"
              aria-label="Delete"
              onClick={() => deleteMessage(id).catch((failure) => toast.error(failure.message))}
              class="text-muted-foreground group-hover:opacity-100 focus:opacity-100 pointer-fine:opacity-0"
            >
              <Icon d="M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13" />
            </Button>
          )}
        </div>
      </div>
    </li>
  );
}

export function Room({ name }: { name: string }) {
  const messages = useQuery("messages", name);
  const send = useMutation("send");
  const { onSubmit, input } = useLine((text) => send(name, text));

  if (messages === null)
    return <EmptyState title="There is no such room" description="Pick another, or open it yourself." class="flex-1" />;
  return (
    <>
      {/* A reversed column stays scrolled to its end as messages arrive. */}
      <section
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        class="relative flex min-h-0 flex-1 flex-col-reverse overflow-y-auto px-4 py-4 -outline-offset-2 md:px-8"
      >
        {!messages && <Skeleton class="max-w-xs" />}
        {messages?.length === 0 && (
          <EmptyState
            icon={<Face class="size-24 -rotate-6 text-sun [--features:var(--color-ink)]" />}
            title="It is quiet in here"
            description="Be the first to say hello."
            class="m-auto"
          />
        )}
        <ol aria-label="Messages" aria-live="polite">
          {messages?.map((message, at) => (
            <Bubble key={message.id} message={message} isFirst={!goesOn(messages[at - 1], message)} />
          ))}
        </ol>
      </section>
      <form onSubmit={onSubmit} class="relative mx-4 mb-4 md:mx-8 md:mb-6">
        <Input
          {...input}
          aria-label="Message"
          placeholder={`Message #${name}`}
          maxLength={MAX_MESSAGE_LENGTH}
          class="h-14 rounded-full pr-28 pl-6"
        />
        <Button type="submit" class="absolute top-2 right-2">
          Send
          <Icon d="M12 19V5M6 11l6-6 6 6" />
        </Button>
      </form>
    </>
  );
}
