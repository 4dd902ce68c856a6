import { useState } from "preact/hooks";
import { MAX_NAME_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { Avatar } from "./avatar";
import { Button } from "./ui/button";
import { Dialog, DialogFooter } from "./ui/dialog";
import { Field, Input } from "./ui/field";
import { useAttempt } from "./ui/use-attempt";

export function Nickname() {
  const nickname = useQuery("nickname") ?? "Guest";
  const setNickname = useMutation("setNickname");
  const { attempt, busy, error } = useAttempt();
  const [draft, setDraft] = useState<string>();
  const close = () => setDraft(undefined);

  function submit(event: Event) {
    event.preventDefault();
    attempt(() => setNickname(draft ?? "").then(close));
  }

  return (
    <>
      <Button variant="ghost" class="h-auto justify-start gap-3 p-0.5 text-left md:p-2" onClick={() => setDraft("")}>
        <Avatar name={nickname} />
        <span class="grid max-md:sr-only">
          <span class="truncate text-base/5">You are {nickname}</span>
          <span class="font-normal text-muted-foreground">Change your name</span>
        </span>
      </Button>
      <Dialog open={draft !== undefined} onClose={close} title="What shall we call you?">
        <form onSubmit={submit} class="grid gap-5">
          <Field label="Nickname" hint="It goes on the messages that you send from now on." error={error}>
            <Input
              required
              placeholder={nickname}
              maxLength={MAX_NAME_LENGTH}
              value={draft}
              onInput={(event) => setDraft(event.currentTarget.value)}
              class="px-4"
            />
          </Field>
          <DialogFooter>
            <Button variant="ghost" onClick={close}>
              Cancel
            </Button>
            <Button type="submit" busy={busy}>
              Save
            </Button>
          </DialogFooter>
        </form>
      </Dialog>
    </>
  );
}
