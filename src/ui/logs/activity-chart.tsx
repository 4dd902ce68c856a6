import { useSignal } from "@preact/signals";
import type { ActivityDay } from "../../protocol/activity.ts";

const dates = new Intl.DateTimeFormat([], { month: "short", day: "numeric", timeZone: "UTC" });

const formatDay = (day: string) => dates.format(new Date(day));

export const counted = (count: number, thing: string): string =>
  `${count.toLocaleString()} ${thing}${count === 1 ? "" : "s"}`;

const describe = ({ day, visits, errors }: ActivityDay) =>
  `${formatDay(day)}: ${counted(visits, "visit")}, ${counted(errors, "error")}`;

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

/** Visits rise from a line and errors hang under it, each on a scale of its own. It is a slider that picks the day to read. */
export function ActivityChart({ days }: { days: ActivityDay[] }) {
  const last = days.length - 1;
  const picked = useSignal(last);
  const total = (kind: "visits" | "errors") => days.reduce((sum, day) => sum + day[kind], 0);
  const bar = (day: ActivityDay, kind: "visits" | "errors") => (
    <span class={kind}>
      {day[kind] > 0 && (
        <span style={{ height: `${(100 * day[kind]) / Math.max(...days.map((one) => one[kind]))}%` }} />
      )}
    </span>
  );

  function pick(index: number): void {
    picked.value = Math.max(0, Math.min(last, index));
  }
  function point(event: PointerEvent & { currentTarget: HTMLElement }): void {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    pick(Math.floor(((event.clientX - left) / width) * days.length));
  }
  function press(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    pick(picked.value + step);
  }

  const [first, shown] = [days[0], days[picked.value]];
  if (!first || !shown) return null;
  return (
    <div class="activity">
      <p class="totals">
        <strong class="visits">{counted(total("visits"), "visit")}</strong>
        <strong class="errors">{counted(total("errors"), "error")}</strong>
        <span class="muted" aria-hidden="true">
          {describe(shown)}
        </span>
      </p>
      <div
        class="days"
        role="slider"
        tabIndex={0}
        aria-label="Visits and errors by day"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={picked.value}
        aria-valuetext={describe(shown)}
        onPointerDown={point}
        onPointerMove={point}
        onKeyDown={press}
      >
        {days.map((day) => (
          <span key={day.day} class={day === shown ? "shown-day" : undefined}>
            {bar(day, "visits")}
            {bar(day, "errors")}
          </span>
        ))}
      </div>
      <p class="row spread muted" aria-hidden="true">
        <small>{formatDay(first.day)}</small>
        <small>Today</small>
      </p>
    </div>
  );
}
