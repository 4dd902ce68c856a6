import type { QueryResult } from "lakebed/server";
import { useState } from "preact/hooks";
import type app from "../server/index";
import { MAX_EMAIL_LENGTH, MAX_TEXT_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { Seedling } from "./garden";
import { Alert } from "./ui/alert";
import { Badge } from "./ui/badge";
import { Button } from "./ui/button";
import { Dialog, DialogFooter } from "./ui/dialog";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { Field, Input } from "./ui/field";
import { toast } from "./ui/toast";
import { useAttempt } from "./ui/use-attempt";

type Shift = QueryResult<typeof app, "sheet">[number];

function SignUpForm({ shift, close }: { shift: Shift; close(): void }) {
  const signUp = useMutation("signUp");
  const { attempt, busy, error } = useAttempt();
  const [name, setName] = useState("");
  const [email, setEmail] = useState("");

  function submit(event: Event) {
    event.preventDefault();
    attempt(async () => {
      await signUp(shift.id, name, email);
      close();
      toast("Thank you. Your place is saved.");
    });
  }

  return (
    <form onSubmit={submit} class="grid gap-4">
      <Field label="Name" hint="Shown on the sheet.">
        <Input
          required
          autocomplete="name"
          maxLength={MAX_TEXT_LENGTH}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </Field>
      <Field label="Email" hint="Only the organiser sees it.">
        <Input
          required
          type="email"
          autocomplete="email"
          maxLength={MAX_EMAIL_LENGTH}
          value={email}
          onInput={(event) => setEmail(event.currentTarget.value)}
        />
      </Field>
      <Alert>{error}</Alert>
      <DialogFooter>
        <Button variant="ghost" onClick={close}>
          Cancel
        </Button>
        <Button type="submit" busy={busy}>
          Confirm
        </Button>
      </DialogFooter>
    </form>
  );
}

function ShiftRow({ shift }: { shift: Shift }) {
  const withdraw = useMutation("withdraw");
  const [isOpen, setOpen] = useState(false);
  const { title, time, places, volunteers } = shift;
  const mine = volunteers.find((volunteer) => volunteer.mine);
  const left = places - volunteers.length;

  return (
    <section
      aria-label={title}
      class="grid grid-cols-[1fr_6.5rem] items-center gap-x-6 gap-y-3 border-t py-6 md:grid-cols-[1fr_17rem_6.5rem]"
    >
      <div class="min-w-0 wrap-anywhere max-md:col-span-2">
        <div class="text-sm font-semibold text-[#9a4a16]">{time}</div>
        <h3 class="font-heading text-2xl">{title}</h3>
        {volunteers.length > 0 && (
          <ul class="mt-2 flex flex-wrap gap-1.5">
            {volunteers.map(({ id, name, mine }) => (
              <li key={id}>
                <Badge class={`rounded-full px-2.5 text-sm whitespace-normal ${mine ? "bg-marigold" : ""}`}>
                  {mine ? `${name} (you)` : name}
                </Badge>
              </li>
            ))}
          </ul>
        )}
      </div>
      <div>
        <div class="flex flex-wrap">
          {Array.from({ length: places }, (_, at) => (
            <Seedling key={at} isGrown={at < volunteers.length} class="-mt-2 w-6 md:w-7.5" />
          ))}
        </div>
        <div class="mt-1 pl-1 text-sm text-muted-foreground">
          {left === 0 ? "Full" : `${left} ${left === 1 ? "place" : "places"} left`}
        </div>
      </div>
      {(mine || left > 0) && (
        <Button
          variant={mine ? "outline" : "default"}
          onClick={() => (mine ? withdraw(mine.id).catch((failure) => toast.error(failure.message)) : setOpen(true))}
        >
          {mine ? "Withdraw" : "Sign up"}
        </Button>
      )}
      <Dialog open={isOpen} onClose={() => setOpen(false)} title={title} description={time}>
        <SignUpForm shift={shift} close={() => setOpen(false)} />
      </Dialog>
    </section>
  );
}

export function Sheet() {
  const shifts = useQuery("sheet");
  return (
    <>
      <div class="flex flex-wrap items-baseline justify-between gap-x-6 gap-y-1 pb-5">
        <h2 class="font-heading text-3xl">Pick a shift</h2>
        <p class="text-muted-foreground max-md:w-full">No experience is needed.</p>
      </div>
      {!shifts && <Skeleton rows={4} class="auto-rows-[5.5rem]" />}
      {shifts?.length === 0 && (
        <EmptyState
          icon={<Seedling isGrown class="size-16" />}
          title="There are no shifts yet"
          description="They appear here as soon as the organiser adds them."
          class="border-t"
        />
      )}
      {shifts?.map((shift) => (
        <ShiftRow key={shift.id} shift={shift} />
      ))}
    </>
  );
}
