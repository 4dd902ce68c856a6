import { CHART_WEEKS, formatPrice } from "../shared/studio";
import { useQuery } from "./api";
import { Card, CardTitle } from "./ui/card";
import { Skeleton } from "./ui/empty-state";

const labelOf = (week: string) =>
  new Date(week).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

export function Revenue() {
  const weeks = useQuery("revenue");
  if (!weeks) return <Skeleton rows={4} />;
  const most = Math.max(1, ...weeks.map(({ cents }) => cents));
  const total = weeks.reduce((sum, { cents }) => sum + cents, 0);
  return (
    <Card>
      <div class="flex flex-wrap items-baseline justify-between gap-x-4">
        <CardTitle>Revenue</CardTitle>
        <p class="text-muted-foreground">{`${formatPrice(total)} in ${CHART_WEEKS} weeks, after refunds`}</p>
      </div>
      <ol aria-label="Revenue by week" class="mt-4 flex gap-1 text-center text-xs md:gap-3">
        {weeks.map(({ week, cents }) => (
          <li key={week} class="grid min-w-0 flex-1 grid-rows-[10rem_auto] gap-2">
            <div class="flex flex-col justify-end gap-1 border-b">
              <span class={cents === 0 ? "sr-only" : "font-semibold"}>{formatPrice(cents)}</span>
              <div class="rounded-t-lg bg-sea" style={{ height: `${(Math.max(0, cents) / most) * 85}%` }} />
            </div>
            <span class="mx-auto text-muted-foreground max-md:w-min">{labelOf(week)}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}
