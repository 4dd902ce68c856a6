import type { QueryResult } from "lakebed/server";
import { useState } from "preact/hooks";
import type app from "../server/index";
import { MAX_EMAIL_LENGTH, MAX_TEXT_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { BUTTON, CARD, Failure, Field, QUIET_BUTTON } from "./parts";
import { useAttempt } from "./use-attempt";

function Shift({ shift }: { shift: QueryResult<typeof app, "sheet">[number] }) {
  const signUp = useMutation("signUp");
  const withdraw = useMutation("withdraw");
  const { attempt, busy, error } = useAttempt();
  const [open, setOpen] = useState(false);
  const [name, setName] = useState("");
  const [email, setEmail] = useState("");

  const mine = shift.volunteers.find((volunteer) => volunteer.mine);
  const left = shift.places - shift.volunteers.length;

  function submit(event: Event) {
    event.preventDefault();
    attempt(() => signUp(shift.id, name, email).then(() => setOpen(false)));
  }

  return (
    <section aria-label={shift.title} class={CARD}>
      <div class="flex items-start justify-between gap-3">
        <div class="min-w-0">
          <h2 class="font-serif text-xl font-semibold wrap-anywhere">{shift.title}</h2>
          <p class="text-sm text-stone-600">{shift.time}</p>
        </div>
        {mine && (
          <button type="button" class={QUIET_BUTTON} onClick={() => attempt(() => withdraw(mine.id))}>
            Withdraw
          </button>
        )}
        {!mine && left > 0 && (
          <button type="button" class={open ? QUIET_BUTTON : BUTTON} onClick={() => setOpen(!open)}>
            {open ? "Cancel" : "Sign up"}
          </button>
        )}
      </div>
      <ul class="mt-3 flex flex-wrap gap-1.5 text-sm">
        {shift.volunteers.map(({ id, name, mine }) => (
          <li
            key={id}
            class={`rounded-full px-3 py-1 wrap-anywhere ${mine ? "bg-emerald-800 text-white" : "bg-emerald-50 text-emerald-900"}`}
          >
            {mine ? `${name} (you)` : name}
          </li>
        ))}
        <li class="rounded-full border border-dashed border-stone-300 px-3 py-0.75 text-stone-600">
          {left === 0 ? "Full" : `${left} ${left === 1 ? "place" : "places"} left`}
        </li>
      </ul>
      {open && !mine && left > 0 && (
        <form
          onSubmit={submit}
          class="mt-4 grid items-end gap-3 border-t border-stone-100 pt-4 sm:grid-cols-[1fr_1fr_auto]"
        >
          <Field label="Name" value={name} maxLength={MAX_TEXT_LENGTH} onInput={setName} />
          <Field label="Email" inputMode="email" value={email} maxLength={MAX_EMAIL_LENGTH} onInput={setEmail} />
          <button type="submit" class={BUTTON} disabled={busy}>
            Confirm
          </button>
        </form>
      )}
      <Failure message={error} />
    </section>
  );
}

export function Sheet() {
  const shifts = useQuery("sheet");
  if (!shifts?.length)
    return <p class={`${CARD} text-stone-600`}>{shifts ? "There are no shifts yet." : "Loading…"}</p>;
  return (
    <>
      {shifts.map((shift) => (
        <Shift key={shift.id} shift={shift} />
      ))}
    </>
  );
}
