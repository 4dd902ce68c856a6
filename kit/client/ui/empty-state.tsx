import type { ComponentChildren } from "preact";
import { type Classes, cn } from "./props";

interface EmptyStateProps extends Classes {
  icon?: ComponentChildren;
  title: string;
  description?: ComponentChildren;
  /** The next step, such as a Button. */
  children?: ComponentChildren;
}

export const EmptyState = ({ icon, title, description, children, ...props }: EmptyStateProps) => (
  <div class={cn("ui-empty", props.class, props.className)}>
    {icon && <div class="mb-3 text-muted-foreground">{icon}</div>}
    <div class="ui-title">{title}</div>
    {description && <p class="ui-hint max-w-sm text-balance">{description}</p>}
    {children && <div class="mt-3 flex gap-2">{children}</div>}
  </div>
);

/** Holds the place of what is loading. */
export const Skeleton = ({ rows = 3, ...props }: Classes & { rows?: number }) => (
  <div role="status" class={cn("ui-skeleton", props.class, props.className)}>
    <span class="sr-only">Loading…</span>
    {Array.from({ length: rows }, (_, row) => (
      <div key={row} />
    ))}
  </div>
);
