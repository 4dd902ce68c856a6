import { MAX_MESSAGE_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { LineForm } from "./line-form";
import { useAttempt } from "./use-attempt";

const AVATARS = ["bg-violet-600", "bg-sky-700", "bg-emerald-700", "bg-amber-700", "bg-rose-600", "bg-teal-700"];

const avatarOf = (name: string) =>
  AVATARS[[...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % AVATARS.length];

const timeOf = (iso: string) =>
  new Date(iso).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });

export function Room({ name }: { name: string }) {
  const messages = useQuery("messages", name);
  const send = useMutation("send");
  const deleteMessage = useMutation("deleteMessage");
  const { attempt, error } = useAttempt();

  if (messages === null) return <p class="m-auto text-zinc-500">There is no such room.</p>;
  return (
    <>
      <h2 class="border-b border-zinc-200 px-5 py-3.5 text-lg font-semibold">#{name}</h2>
      {/* A reversed column stays scrolled to its end as messages arrive. */}
      <div class="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto py-3">
        {messages?.length === 0 && (
          <div class="m-auto px-5 text-center">
            <div class="mx-auto grid size-14 place-content-center rounded-2xl bg-violet-100 text-2xl font-bold text-violet-700">
              #
            </div>
            <p class="mt-4 text-lg font-semibold">It is quiet in here</p>
            <p class="text-zinc-500">Say hello. Everyone in this room sees it at once.</p>
          </div>
        )}
        <ol aria-label="Messages" aria-live="polite">
          {messages?.map((message) => (
            <li key={message.id} class="flex gap-3 px-5 py-2 hover:bg-zinc-50">
              <span
                aria-hidden="true"
                class={`grid size-9 shrink-0 place-content-center rounded-xl font-semibold text-white uppercase ${avatarOf(message.author)}`}
              >
                {[...message.author][0]}
              </span>
              <div class="min-w-0 flex-1">
                <div class="flex items-baseline gap-2 text-sm">
                  <span class="font-semibold">{message.author}</span>
                  <time dateTime={message.createdAt} class="text-xs text-zinc-500">
                    {timeOf(message.createdAt)}
                  </time>
                  {message.mine && (
                    <button
                      type="button"
                      onClick={() => attempt(() => deleteMessage(message.id))}
                      class="ml-auto cursor-pointer text-xs text-zinc-500 hover:text-red-700"
                    >
                      Delete
                    </button>
                  )}
                </div>
                <p class="wrap-anywhere">{message.body}</p>
              </div>
            </li>
          ))}
        </ol>
      </div>
      <div class="px-4 pb-4">
        {error && (
          <p role="alert" class="mb-2 px-2 text-sm text-red-700">
            {error}
          </p>
        )}
        <LineForm
          label="Message"
          placeholder={`Message #${name}`}
          action="Send"
          maxLength={MAX_MESSAGE_LENGTH}
          onSubmit={(text) => send(name, text)}
        />
      </div>
    </>
  );
}
