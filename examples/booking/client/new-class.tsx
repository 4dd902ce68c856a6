import { useState } from "preact/hooks";
import { MAX_PLACES, MAX_TITLE_LENGTH, TIME_ZONE } from "../shared/studio";
import { timeOf } from "../shared/time";
import { useMutation } from "./api";
import { Alert } from "./ui/alert";
import { Button } from "./ui/button";
import { DialogFooter } from "./ui/dialog";
import { Field, Input } from "./ui/field";
import { useAttempt } from "./ui/use-attempt";

export function NewClass({ close }: { close(): void }) {
  const addClass = useMutation("addClass");
  const { attempt, busy, error } = useAttempt();
  const [form, setForm] = useState({ title: "", starts: "", minutes: "60", places: "10" });
  const bind = (name: keyof typeof form) => ({
    required: true,
    value: form[name],
    onInput: (event: { currentTarget: HTMLInputElement }) => setForm({ ...form, [name]: event.currentTarget.value }),
  });

  function submit(event: Event) {
    event.preventDefault();
    const { title, starts, minutes, places } = form;
    attempt(async () => {
      await addClass({ title, startsAt: timeOf(starts), minutes: Number(minutes), places: Number(places) });
      close();
    });
  }

  return (
    <form onSubmit={submit} class="grid gap-4">
      <Field label="Title">
        <Input maxLength={MAX_TITLE_LENGTH} {...bind("title")} />
      </Field>
      <Field label="Starts" hint={`By the studio's clock, ${TIME_ZONE}.`}>
        <Input type="datetime-local" {...bind("starts")} />
      </Field>
      <div class="grid grid-cols-2 gap-4">
        <Field label="Minutes">
          <Input type="number" min={5} max={480} {...bind("minutes")} />
        </Field>
        <Field label="Places">
          <Input type="number" min={1} max={MAX_PLACES} {...bind("places")} />
        </Field>
      </div>
      <Alert>{error}</Alert>
      <DialogFooter>
        <Button type="submit" busy={busy}>
          Add class
        </Button>
      </DialogFooter>
    </form>
  );
}
