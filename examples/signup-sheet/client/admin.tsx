import { getIdentity, SignInWithGoogle, useAuth } from "lakebed/client";
import { useState } from "preact/hooks";
import { MAX_TEXT_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { BUTTON, CARD, Failure, Field, QUIET_BUTTON } from "./parts";
import { useAttempt } from "./use-attempt";

/** A plain link would not say who is asking, so the file is fetched with the caller's token and then saved. */
async function downloadCsv() {
  const response = await fetch("/api/signups.csv", { headers: { "X-Lakebed-Token": getIdentity().token ?? "" } });
  if (!response.ok) throw new Error(await response.text());
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = "signups.csv";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function NewShift() {
  const addShift = useMutation("addShift");
  const { attempt, busy, error } = useAttempt();
  const [title, setTitle] = useState("");
  const [time, setTime] = useState("");
  const [places, setPlaces] = useState("4");

  function submit(event: Event) {
    event.preventDefault();
    attempt(async () => {
      await addShift(title, time, Number(places));
      setTitle("");
      setTime("");
    });
  }

  return (
    <form onSubmit={submit} class={CARD}>
      <div class="grid items-end gap-3 sm:grid-cols-[1fr_1fr_4.5rem_auto]">
        <Field label="Title" value={title} maxLength={MAX_TEXT_LENGTH} onInput={setTitle} />
        <Field label="Time" value={time} maxLength={MAX_TEXT_LENGTH} onInput={setTime} />
        <Field label="Places" inputMode="numeric" value={places} maxLength={2} onInput={setPlaces} />
        <button type="submit" class={BUTTON} disabled={busy}>
          Add shift
        </button>
      </div>
      <Failure message={error} />
    </form>
  );
}

export function Admin() {
  const auth = useAuth();
  const shifts = useQuery("roster");
  const withdraw = useMutation("withdraw");
  const deleteShift = useMutation("deleteShift");
  const { attempt, error } = useAttempt();

  if (shifts === undefined) return <p class={`${CARD} text-stone-600`}>Loading…</p>;
  if (shifts === null) {
    return (
      <div class={CARD}>
        <p class="text-stone-600">This page is for the organiser.</p>
        {!auth.isSignedIn && <SignInWithGoogle class={`${BUTTON} mt-3`} />}
        <Failure message={auth.error ?? ""} />
      </div>
    );
  }

  const filled = shifts.reduce((sum, shift) => sum + shift.signups.length, 0);
  const places = shifts.reduce((sum, shift) => sum + shift.places, 0);
  return (
    <>
      <div class={CARD}>
        <div class="flex flex-wrap items-center justify-between gap-3">
          <h2 class="font-serif text-xl font-semibold">{`${filled} of ${places} places filled`}</h2>
          <button type="button" class={BUTTON} onClick={() => attempt(downloadCsv)}>
            Download CSV
          </button>
        </div>
        <Failure message={error} />
        {shifts.map((shift) => (
          <section key={shift.id} class="mt-4 border-t border-stone-100 pt-3">
            <div class="flex items-center justify-between gap-3">
              <h3 class="font-semibold">
                {shift.title} <span class="text-sm font-normal text-stone-600">· {shift.time}</span>
              </h3>
              <button
                type="button"
                aria-label={`Delete ${shift.title}`}
                class={QUIET_BUTTON}
                onClick={() =>
                  confirm(`Delete "${shift.title}" and its sign-ups?`) && attempt(() => deleteShift(shift.id))
                }
              >
                Delete
              </button>
            </div>
            {shift.signups.length === 0 && <p class="text-sm text-stone-500">Nobody yet.</p>}
            {shift.signups.map(({ id, name, email }) => (
              <div key={id} class="grid grid-cols-[1fr_1.5fr_auto] items-center gap-3 text-sm wrap-anywhere">
                <span>{name}</span>
                <span class="text-stone-600">{email}</span>
                <button
                  type="button"
                  aria-label={`Remove ${name}`}
                  class={QUIET_BUTTON}
                  onClick={() => attempt(() => withdraw(id))}
                >
                  Remove
                </button>
              </div>
            ))}
          </section>
        ))}
      </div>
      <NewShift />
    </>
  );
}
