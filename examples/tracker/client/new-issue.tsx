import { navigate } from "lakebed/client";
import { useState } from "preact/hooks";
import { KINDS, type Kind, MAX_BODY_LENGTH, MAX_TITLE_LENGTH } from "../shared/issues";
import { useMutation } from "./api";
import { Heading, KindLabel } from "./parts";
import { Alert } from "./ui/alert";
import { Button } from "./ui/button";
import { Field, Input, Textarea } from "./ui/field";
import { useAttempt } from "./ui/use-attempt";

const MEANINGS: Record<Kind, string> = {
  Bug: "Something is broken",
  Feature: "Something is missing",
  Chore: "Something needs upkeep",
};

export function NewIssue() {
  const file = useMutation("file");
  const { attempt, busy, error } = useAttempt();
  const [title, setTitle] = useState("");
  const [body, setBody] = useState("");
  const [kind, setKind] = useState<Kind>("Bug");

  function submit(event: Event) {
    event.preventDefault();
    attempt(async () => navigate(`/issues/${await file(title, body.trim(), kind)}`));
  }

  return (
    <>
      <Heading title="File an issue">
        Keep to one subject, so that it can be closed. Everyone can read what you write.
      </Heading>
      <form
        onSubmit={submit}
        class="grid gap-x-12 gap-y-5 border-t-2 border-foreground pt-6 md:grid-cols-[minmax(0,1fr)_20rem]"
      >
        <div class="grid gap-5">
          <Field label="Title">
            <Input
              required
              maxLength={MAX_TITLE_LENGTH}
              value={title}
              onInput={(event) => setTitle(event.currentTarget.value)}
            />
          </Field>
          <Field label="Description" hint="What did you do, what happened, and what did you expect?">
            <Textarea
              rows={7}
              maxLength={MAX_BODY_LENGTH}
              value={body}
              onInput={(event) => setBody(event.currentTarget.value)}
            />
          </Field>
        </div>
        <fieldset class="grid content-start gap-2 text-sm">
          <legend class="mb-1.5 font-medium">Kind</legend>
          {KINDS.map((name) => (
            <label
              key={name}
              class="flex cursor-pointer items-center justify-between rounded-lg border px-4 py-3 has-checked:border-primary has-checked:bg-primary/5"
            >
              <span class="grid font-semibold">
                <KindLabel kind={name} />
                <span class="pl-5 font-normal text-muted-foreground">{MEANINGS[name]}</span>
              </span>
              <input
                type="radio"
                name="kind"
                checked={kind === name}
                onChange={() => setKind(name)}
                class="size-4 accent-primary"
              />
            </label>
          ))}
        </fieldset>
        <div class="grid justify-items-start gap-3">
          <Alert>{error}</Alert>
          <Button type="submit" busy={busy}>
            File issue
          </Button>
        </div>
      </form>
    </>
  );
}
