import { navigate } from "lakebed/client";
import { useState } from "preact/hooks";
import { KINDS, type Kind, MAX_BODY_LENGTH, MAX_TITLE_LENGTH } from "../shared/issues";
import { useMutation } from "./api";
import { BUTTON, CARD, Failure, INPUT } from "./parts";
import { useAttempt } from "./use-attempt";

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
    <form onSubmit={submit} class={`${CARD} flex flex-col gap-4 p-5`}>
      <h2 class="text-xl font-semibold tracking-tight">File an issue</h2>
      <label class="grid gap-1 text-sm font-medium">
        Title
        <input
          required
          maxLength={MAX_TITLE_LENGTH}
          value={title}
          onInput={(event) => setTitle(event.currentTarget.value)}
          class={INPUT}
        />
      </label>
      <label class="grid gap-1 text-sm font-medium">
        Description
        <textarea
          rows={6}
          maxLength={MAX_BODY_LENGTH}
          value={body}
          onInput={(event) => setBody(event.currentTarget.value)}
          class={INPUT}
        />
      </label>
      <div class="flex flex-wrap items-center gap-4">
        <fieldset aria-label="Kind" class="flex flex-1 gap-4 text-sm">
          {KINDS.map((name) => (
            <label key={name} class="flex items-center gap-1.5">
              <input
                type="radio"
                name="kind"
                checked={kind === name}
                onChange={() => setKind(name)}
                class="accent-blue-700"
              />
              {name}
            </label>
          ))}
        </fieldset>
        <button type="submit" class={BUTTON} disabled={busy}>
          File issue
        </button>
      </div>
      <Failure message={error} />
    </form>
  );
}
