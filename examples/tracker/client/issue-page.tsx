import { useParams } from "lakebed/client";
import { useState } from "preact/hooks";
import { MAX_BODY_LENGTH } from "../shared/issues";
import { useMutation, useQuery } from "./api";
import { Day, KindLabel, Missing, StateIcon } from "./parts";
import { Alert } from "./ui/alert";
import { Badge } from "./ui/badge";
import { Button } from "./ui/button";
import { Skeleton } from "./ui/empty-state";
import { Field, Textarea } from "./ui/field";
import { useAttempt } from "./ui/use-attempt";

const Post = ({ author, createdAt, body }: { author: string; createdAt: string; body: string }) => (
  <article class="grid grid-cols-[2rem_1fr] gap-x-3 border-b py-5">
    <span aria-hidden="true" class="row-span-2 grid size-8 place-content-center rounded-lg bg-muted text-sm font-bold">
      {[...author][0]}
    </span>
    <div class="flex gap-2 text-sm text-muted-foreground">
      <span class="font-semibold text-foreground">{author}</span>
      <Day iso={createdAt} />
    </div>
    <p class="mt-1 whitespace-pre-wrap wrap-anywhere">{body || "No description."}</p>
  </article>
);

export function IssuePage() {
  const number = Number(useParams().number);
  const issue = useQuery("issue", number);
  const setOpen = useMutation("setOpen");
  const comment = useMutation("comment");
  const { attempt, busy, error } = useAttempt();
  const [text, setText] = useState("");

  if (issue === undefined) return <Skeleton class="auto-rows-[5rem]" />;
  if (issue === null) return <Missing what="issue" />;

  function submit(event: Event) {
    event.preventDefault();
    attempt(() => comment(number, text).then(() => setText("")));
  }

  const facts = {
    State: (
      <Badge variant={issue.open ? "default" : "secondary"}>
        <StateIcon open={issue.open} class="size-3.5" />
        {issue.open ? "Open" : "Closed"}
      </Badge>
    ),
    Kind: <KindLabel kind={issue.kind} />,
    "Filed by": issue.author,
    Date: <Day iso={issue.createdAt} />,
  };

  return (
    <>
      <div class="border-b-2 border-foreground pb-6 md:pt-4">
        <div class="mb-1 font-semibold text-primary">Issue #{issue.number}</div>
        <h1 class="text-3xl font-extrabold tracking-tight wrap-anywhere md:text-5xl/[1.1]">{issue.title}</h1>
      </div>
      <div class="grid items-start gap-x-12 md:grid-cols-[minmax(0,1fr)_20rem]">
        <dl class="text-sm md:order-last">
          {Object.entries(facts).map(([name, value]) => (
            <div key={name} class="grid min-h-11 grid-cols-[7rem_1fr] items-center border-b">
              <dt class="text-muted-foreground">{name}</dt>
              <dd class="flex wrap-anywhere">{value}</dd>
            </div>
          ))}
        </dl>
        <div>
          <Post {...issue} />
          {issue.comments.map((post) => (
            <Post key={post.id} {...post} />
          ))}
          <form onSubmit={submit} class="grid gap-3 pt-6">
            <Field label="Your comment">
              <Textarea
                required
                rows={3}
                maxLength={MAX_BODY_LENGTH}
                value={text}
                onInput={(event) => setText(event.currentTarget.value)}
              />
            </Field>
            <Alert>{error}</Alert>
            <div class="flex justify-end gap-2">
              {issue.mayClose && (
                <Button variant="outline" onClick={() => attempt(() => setOpen(number, !issue.open))}>
                  <StateIcon open={!issue.open} />
                  {issue.open ? "Close issue" : "Reopen issue"}
                </Button>
              )}
              <Button type="submit" busy={busy}>
                Comment
              </Button>
            </div>
          </form>
        </div>
      </div>
    </>
  );
}
