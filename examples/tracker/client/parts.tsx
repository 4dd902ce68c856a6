import { Link } from "lakebed/client";
import type { ComponentChildren } from "preact";
import { buttonClass } from "./ui/button";
import { EmptyState } from "./ui/empty-state";
import { Icon } from "./ui/icon";

/** Each kind has a shape as well as a colour. */
const MARKS: Record<string, { d: string; class: string }> = {
  Bug: { d: "M12 4l9 16H3z", class: "text-bug" },
  Feature: { d: "M12 3l9 9-9 9-9-9z", class: "text-primary" },
  Chore: { d: "M5 5h14v14H5z", class: "text-chore" },
};

export const KindLabel = ({ kind }: { kind: string }) => (
  <span class="inline-flex items-center gap-2">
    <Icon d={MARKS[kind]?.d ?? ""} class={`size-3 fill-current ${MARKS[kind]?.class}`} />
    {kind}
  </span>
);

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

export const StateIcon = ({ open, class: size }: { open: boolean; class?: string }) => (
  <Icon d={RING + (open ? "M12 11a1 1 0 1 0 0 2 1 1 0 0 0 0-2z" : "M8 12l3 3 5-6")} class={size} />
);

export const Day = ({ iso }: { iso: string }) => (
  <time dateTime={iso}>{new Date(iso).toLocaleDateString([], { day: "numeric", month: "short" })}</time>
);

export const Heading = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="grid items-end gap-x-12 gap-y-2 pb-7 md:grid-cols-[1fr_20rem] md:pt-4">
    <h1 class="text-4xl font-extrabold tracking-tight md:text-6xl">{title}</h1>
    <p class="text-sm text-muted-foreground">{children}</p>
  </div>
);

export const Missing = ({ what }: { what: string }) => (
  <EmptyState title={`There is no such ${what}.`} description="The address may have a slip in it." class="py-24">
    <Link to="/" class={buttonClass({ variant: "outline" })}>
      See the open issues
    </Link>
  </EmptyState>
);
