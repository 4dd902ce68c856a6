import { getIdentity, SignInWithGoogle, useAuth } from "lakebed/client";
import type { QueryResult } from "lakebed/server";
import { useState } from "preact/hooks";
import type app from "../server/index";
import { MAX_PLACES, MAX_TEXT_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { Seedling } from "./garden";
import { Alert } from "./ui/alert";
import { Button, buttonClass } from "./ui/button";
import { Card, CardTitle } from "./ui/card";
import { Dialog, DialogFooter } from "./ui/dialog";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { Field, Input } from "./ui/field";
import { CROSS, Icon } from "./ui/icon";
import { Table } from "./ui/table";
import { toast } from "./ui/toast";
import { useAttempt } from "./ui/use-attempt";

const report = (failure: Error) => toast.error(failure.message);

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
    <Card>
      <form onSubmit={submit} class="grid gap-4">
        <CardTitle>A new shift</CardTitle>
        <Field label="Title">
          <Input
            required
            placeholder="Water the seedlings"
            maxLength={MAX_TEXT_LENGTH}
            value={title}
            onInput={(event) => setTitle(event.currentTarget.value)}
          />
        </Field>
        <Field label="Time">
          <Input
            required
            placeholder="Sunday, 9:00 to 10:00"
            maxLength={MAX_TEXT_LENGTH}
            value={time}
            onInput={(event) => setTime(event.currentTarget.value)}
          />
        </Field>
        <Field label="Places">
          <Input
            required
            type="number"
            min={1}
            max={MAX_PLACES}
            value={places}
            onInput={(event) => setPlaces(event.currentTarget.value)}
          />
        </Field>
        <Alert>{error}</Alert>
        <Button type="submit" busy={busy}>
          Add shift
        </Button>
      </form>
    </Card>
  );
}

function Roster({ shift }: { shift: NonNullable<QueryResult<typeof app, "roster">>[number] }) {
  const withdraw = useMutation("withdraw");
  const deleteShift = useMutation("deleteShift");
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  return (
    <div class="border-t py-5">
      <div class="flex items-start justify-between gap-3">
        <div class="wrap-anywhere">
          <h3 class="font-heading text-xl">{shift.title}</h3>
          <p class="text-sm text-muted-foreground">{`${shift.time} · ${shift.signups.length} of ${shift.places}`}</p>
        </div>
        <Button
          variant="ghost"
          size="sm"
          aria-label={`Delete ${shift.title}`}
          class="text-destructive"
          onClick={() => setAsking(true)}
        >
          Delete
        </Button>
      </div>
      {shift.signups.length > 0 && (
        <div class="mt-3 rounded-lg border bg-card px-4">
          <Table label={shift.title} class="table-fixed wrap-anywhere [&_tbody_tr:last-child_td]:border-0">
            <thead>
              <tr>
                <th class="w-1/3">Name</th>
                <th>Email</th>
                <th class="w-10">
                  <span class="sr-only">Actions</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {shift.signups.map(({ id, name, email }) => (
                <tr key={id}>
                  <td class="font-medium">{name}</td>
                  <td>{email}</td>
                  <td class="p-0 text-right">
                    <Button
                      variant="ghost"
                      size="icon"
                      aria-label={`Remove ${name}`}
                      onClick={() => withdraw(id).catch(report)}
                    >
                      <Icon d={CROSS} />
                    </Button>
                  </td>
                </tr>
              ))}
            </tbody>
          </Table>
        </div>
      )}
      <Dialog
        open={isAsking}
        onClose={close}
        title={`Delete “${shift.title}”?`}
        description="Its sign-ups go with it, and nobody is told."
      >
        <DialogFooter>
          <Button variant="ghost" onClick={close}>
            Keep it
          </Button>
          <Button variant="destructive" onClick={() => deleteShift(shift.id).catch(report).finally(close)}>
            Delete shift
          </Button>
        </DialogFooter>
      </Dialog>
    </div>
  );
}

export function Admin() {
  const auth = useAuth();
  const shifts = useQuery("roster");

  if (shifts === undefined) return <Skeleton class="auto-rows-[5.5rem]" />;
  if (shifts === null) {
    return (
      <EmptyState
        icon={<Seedling isGrown class="size-16" />}
        title="This page is for the organiser."
        description="It lists every volunteer's email address, so it stays private."
      >
        <div class="grid justify-items-center gap-3">
          {!auth.isSignedIn && <SignInWithGoogle class={buttonClass()} />}
          <Alert>{auth.error}</Alert>
        </div>
      </EmptyState>
    );
  }

  const filled = shifts.reduce((sum, shift) => sum + shift.signups.length, 0);
  const places = shifts.reduce((sum, shift) => sum + shift.places, 0);
  return (
    <div class="grid grid-cols-1 items-start gap-x-12 gap-y-4 md:grid-cols-[minmax(0,1fr)_18rem]">
      <div>
        <div class="flex flex-wrap items-center justify-between gap-3 pb-5">
          <h2 class="font-heading text-3xl">{`${filled} of ${places} places filled`}</h2>
          <Button variant="outline" onClick={() => downloadCsv().catch(report)}>
            <Icon d="M12 4v11m-5-5l5 5 5-5M5 20h14" />
            Download CSV
          </Button>
        </div>
        {shifts.length === 0 && (
          <EmptyState title="No shifts yet" description="Add one, and volunteers see it at once." class="border-t" />
        )}
        {shifts.map((shift) => (
          <Roster key={shift.id} shift={shift} />
        ))}
      </div>
      <NewShift />
    </div>
  );
}
