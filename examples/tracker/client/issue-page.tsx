import { useParams } from "lakebed/client";
import { useState } from "preact/hooks";
import { MAX_BODY_LENGTH } from "../shared/issues";
import { useMutation, useQuery } from "./api";
import { BUTTON, Byline, CARD, Empty, Failure, INPUT, KindBadge, PLAIN_BUTTON } from "./parts";
import { useAttempt } from "./use-attempt";

function Post(post: { author: string; createdAt: string; body: string }) {
  return (
    <article class={`${CARD} px-5 py-4`}>
      <Byline {...post} />
      <p class="mt-1 whitespace-pre-wrap wrap-anywhere">{post.body || "No description."}</p>
    </article>
  );
}

export function IssuePage() {
  const number = Number(useParams().number);
  const issue = useQuery("issue", number);
  const setOpen = useMutation("setOpen");
  const comment = useMutation("comment");
  const { attempt, busy, error } = useAttempt();
  const [text, setText] = useState("");

  if (!issue) return <Empty text={issue === null ? "There is no such issue." : "Loading…"} />;

  function submit(event: Event) {
    event.preventDefault();
    attempt(() => comment(number, text).then(() => setText("")));
  }

  return (
    <>
      <header>
        <h2 class="text-2xl font-semibold tracking-tight wrap-anywhere">{issue.title}</h2>
        <div class="mt-2 flex items-center gap-2">
          <span
            class={`rounded-full px-2.5 py-0.5 text-xs font-medium text-white ${issue.open ? "bg-emerald-700" : "bg-slate-600"}`}
          >
            {issue.open ? "Open" : "Closed"}
          </span>
          <KindBadge kind={issue.kind} />
          <span class="text-sm text-slate-500">#{issue.number}</span>
        </div>
      </header>
      <Post {...issue} />
      {issue.comments.map((post) => (
        <Post key={post.id} {...post} />
      ))}
      <form onSubmit={submit} class="flex flex-col gap-3">
        <textarea
          aria-label="Your comment"
          placeholder="Add a comment"
          required
          rows={3}
          maxLength={MAX_BODY_LENGTH}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          class={INPUT}
        />
        <Failure message={error} />
        <div class="flex justify-end gap-2">
          {issue.mayClose && (
            <button type="button" class={PLAIN_BUTTON} onClick={() => attempt(() => setOpen(number, !issue.open))}>
              {issue.open ? "Close issue" : "Reopen issue"}
            </button>
          )}
          <button type="submit" class={BUTTON} disabled={busy}>
            Comment
          </button>
        </div>
      </form>
    </>
  );
}
