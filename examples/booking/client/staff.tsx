import { Link, useAuth } from "capsule/client";
import type { QueryResult } from "capsule/server";
import { useState } from "preact/hooks";
import type app from "../server/index";
import { formatWhen } from "../shared/time";
import { report, useMutation, useQuery } from "./api";
import { NewClass } from "./new-class";
import { PageTitle } from "./page-title";
import { Revenue } from "./revenue";
import { Badge } from "./ui/badge";
import { Button, buttonClass } from "./ui/button";
import { Dialog, DialogFooter } from "./ui/dialog";
import { EmptyState, Skeleton } from "./ui/empty-state";

function Roster({ id, title, startsAt, places, booked, waiting }: QueryResult<typeof app, "rosters">[number]) {
  const callOff = useMutation("callOff");
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  return (
    <li class="py-4">
      <div class="flex items-center justify-between gap-4">
        <div class="min-w-0 wrap-anywhere">
          <h3 class="font-semibold">{title}</h3>
          <p class="text-sm text-muted-foreground">{`${formatWhen(startsAt)} · ${booked.length} of ${places}`}</p>
        </div>
        <Button variant="ghost" size="sm" aria-label={`Call off: ${title}`} onClick={() => setAsking(true)}>
          Call off
        </Button>
      </div>
      {[...booked, ...waiting].map(({ id, name, email, state }) => (
        <p key={id} class="mt-2 flex flex-wrap items-center gap-x-3 text-sm wrap-anywhere">
          <span class="font-medium">{name}</span>
          <span class="text-muted-foreground">{email}</span>
          {state === "waiting" && <Badge>Waiting</Badge>}
        </p>
      ))}
      <Dialog
        open={isAsking}
        onClose={close}
        title={`Call off ${title}?`}
        description="Everyone on it is told, and gets their class back."
      >
        <DialogFooter>
          <Button variant="ghost" onClick={close}>
            Keep it
          </Button>
          <Button variant="destructive" onClick={() => callOff(id).catch(report).finally(close)}>
            Call it off
          </Button>
        </DialogFooter>
      </Dialog>
    </li>
  );
}

function Rosters() {
  const rosters = useQuery("rosters");
  const [isAdding, setAdding] = useState(false);
  return (
    <section>
      <div class="flex items-center justify-between gap-4 border-b pb-3">
        <h2 class="font-heading text-3xl">Who is coming</h2>
        <Button onClick={() => setAdding(true)}>New class</Button>
      </div>
      {!rosters && <Skeleton rows={4} />}
      {rosters?.length === 0 && (
        <EmptyState title="No classes are planned" description="Add one, and members can book it." />
      )}
      <ul class="divide-y">
        {rosters?.map((roster) => (
          <Roster key={roster.id} {...roster} />
        ))}
      </ul>
      <Dialog open={isAdding} onClose={() => setAdding(false)} title="New class">
        <NewClass close={() => setAdding(false)} />
      </Dialog>
    </section>
  );
}

/** The roles here only choose what to show. The server checks them again. */
export function Staff() {
  const { isLoading, isSignedIn, roles } = useAuth();
  return (
    <>
      <PageTitle title="Staff" text="For the studio's teachers and its owner." />
      {isLoading ? (
        <Skeleton rows={4} />
      ) : roles.includes("teacher") ? (
        <div class="grid grid-cols-1 gap-10">
          {roles.includes("owner") && <Revenue />}
          <Rosters />
        </div>
      ) : (
        <EmptyState title="This page is for staff" description="If you teach here, ask the owner to let you in.">
          {!isSignedIn && (
            <Link to="/account" class={buttonClass()}>
              Sign in
            </Link>
          )}
        </EmptyState>
      )}
    </>
  );
}
