import { Link, SignIn } from "capsule/client";
import type { QueryResult } from "capsule/server";
import type app from "../server/index";
import { formatWhen } from "../shared/time";
import { report, useMutation, useQuery } from "./api";
import { PageTitle } from "./page-title";
import { Badge } from "./ui/badge";
import { Button, buttonClass } from "./ui/button";
import { Card } from "./ui/card";
import { Skeleton } from "./ui/empty-state";
import { Table } from "./ui/table";

function MyClasses({ balance, bookings, history }: NonNullable<QueryResult<typeof app, "account">>) {
  const cancel = useMutation("cancel");
  return (
    <div class="grid min-w-0 gap-8">
      <div class="flex flex-wrap items-center justify-between gap-4 rounded-2xl bg-dawn p-6">
        <p class="font-heading text-4xl">{`${balance} ${balance === 1 ? "class" : "classes"} left`}</p>
        <Link to={balance > 0 ? "/" : "/packs"} class={buttonClass()}>
          {balance > 0 ? "Book a class" : "Buy a pack"}
        </Link>
      </div>
      <section>
        <h2 class="font-heading text-2xl">Coming up</h2>
        {bookings.length === 0 && <p class="pt-2 text-muted-foreground">Nothing is booked.</p>}
        <ul class="divide-y">
          {bookings.map(({ id, title, startsAt, state }) => (
            <li key={id} class="flex items-center justify-between gap-4 py-3">
              <div class="min-w-0 wrap-anywhere">
                <h3 class="font-semibold">
                  {title} {state === "waiting" && <Badge>On the waitlist</Badge>}
                </h3>
                <p class="text-sm text-muted-foreground">{formatWhen(startsAt)}</p>
              </div>
              <Button
                variant="outline"
                size="sm"
                aria-label={`Cancel: ${title}`}
                onClick={() => cancel(id).catch(report)}
              >
                Cancel
              </Button>
            </li>
          ))}
        </ul>
      </section>
      {history.length > 0 && (
        <Table label="History">
          <caption class="text-left font-heading text-2xl">History</caption>
          <tbody>
            {history.map(({ id, reason, change }) => (
              <tr key={id}>
                <td>{reason}</td>
                <td class="text-right">{change > 0 ? `+${change}` : change}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      )}
    </div>
  );
}

export function Account() {
  const account = useQuery("account");
  if (account === undefined) return <Skeleton rows={4} />;
  const text = account ? "Your balance and your bookings." : "Sign in, or make an account, to buy a pack and book.";
  return (
    <div class={account ? "" : "mx-auto max-w-sm"}>
      <PageTitle title={account ? "My classes" : "Welcome"} text={text} />
      <div class={`grid items-start gap-10 ${account ? "md:grid-cols-[1fr_20rem]" : ""}`}>
        {account && <MyClasses {...account} />}
        <Card>
          <SignIn />
        </Card>
      </div>
    </div>
  );
}
