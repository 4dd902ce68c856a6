import { Head, Link, navigate } from "capsule/client";
import type { QueryResult } from "capsule/server";
import type app from "../server/index";
import { STUDIO } from "../shared/studio";
import { formatDay, formatTime } from "../shared/time";
import { report, useMutation, useQuery } from "./api";
import { Badge } from "./ui/badge";
import { Button, buttonClass } from "./ui/button";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { toast } from "./ui/toast";
import { useAttempt } from "./ui/use-attempt";

type Class = QueryResult<typeof app, "timetable">[number];

const WELCOME = "Small classes by the water, for every body. Buy a pack, book a mat, and we remind you the day before.";

const Hero = () => (
  <header class="relative mb-10 overflow-hidden rounded-3xl bg-dawn px-6 pt-10 pb-32 md:px-10 md:pt-14 md:pb-28">
    <svg
      aria-hidden="true"
      viewBox="0 0 900 220"
      preserveAspectRatio="xMaxYMax slice"
      class="absolute inset-x-0 bottom-0 h-32 w-full md:h-56"
    >
      <circle cx="740" cy="140" r="105" class="fill-sun" />
      <path d="M0 170q150-22 300-6t300-10 300 0v70H0z" class="fill-foam" />
      <path d="M0 195q170-16 320-2t290-12 290 2v40H0z" class="fill-sea" />
      <path d="M0 214q200-8 380 0t260-8 260 0v20H0z" class="fill-deep" />
    </svg>
    <h1 class="relative max-w-lg font-heading text-5xl/none md:text-7xl/none">An hour to come back to yourself</h1>
    <p class="relative mt-4 max-w-md">{WELCOME}</p>
    <Link to="/packs" class={`${buttonClass()} relative mt-6`}>
      See the packs
    </Link>
  </header>
);

function ClassRow({ id, title, startsAt, minutes, free }: Class) {
  const account = useQuery("account");
  const [book, cancel] = [useMutation("book"), useMutation("cancel")];
  const { attempt, busy } = useAttempt();
  const mine = account?.bookings.find(({ classId }) => classId === id);

  async function press() {
    if (mine) return cancel(mine.id);
    if (account === null) return navigate("/account");
    if (account?.balance !== undefined && account.balance < 1) {
      toast("Buy a pack first, and then book.");
      return navigate("/packs");
    }
    toast((await book(id)) === "booked" ? "You are booked." : "We will write if a place comes free.");
  }

  const label = mine ? "Cancel" : free > 0 ? "Book" : "Join waitlist";
  return (
    <li class="flex items-center gap-4 py-3">
      <span class="w-12 shrink-0 font-semibold tabular-nums">{formatTime(startsAt)}</span>
      <div class="min-w-0 flex-1 wrap-anywhere">
        <h3 class="flex flex-wrap items-center gap-x-2 font-semibold">
          {title}
          {mine && <Badge>{mine.state === "booked" ? "Booked" : "On the waitlist"}</Badge>}
        </h3>
        <p class="text-sm text-muted-foreground">{`${minutes} min · ${free > 0 ? `${free} free` : "Full"}`}</p>
      </div>
      <Button
        variant={label === "Book" ? "default" : "outline"}
        aria-label={`${label}: ${title}, ${formatDay(startsAt)}`}
        busy={busy}
        onClick={() => attempt(() => press().catch(report))}
      >
        {label}
      </Button>
    </li>
  );
}

export function Timetable() {
  const classes = useQuery("timetable");
  const days = [...new Set(classes?.map(({ startsAt }) => formatDay(startsAt)))];
  return (
    <>
      <Head>
        <title>{STUDIO}</title>
        <meta name="description" content={WELCOME} />
      </Head>
      <Hero />
      {!classes && <Skeleton rows={4} />}
      {classes?.length === 0 && <EmptyState title="No classes are planned" description="New ones show here at once." />}
      {days.map((day) => (
        <section key={day} class="grid gap-x-8 border-t py-4 md:grid-cols-[15rem_1fr]">
          <h2 class="pt-3 font-heading text-2xl">{day}</h2>
          <ul class="divide-y">
            {classes?.map((each) => formatDay(each.startsAt) === day && <ClassRow key={each.id} {...each} />)}
          </ul>
        </section>
      ))}
    </>
  );
}
