import { forwardRef } from "preact/compat";
import { element, type Props } from "./props";

/** Styles the plain `thead`, `tbody`, `tr`, `th` and `td` inside it, and scrolls sideways where it does not fit. */
export const Table = forwardRef<HTMLTableElement, Props<"table"> & { label: string }>(({ label, ...props }, ref) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
  <section aria-label={label} tabIndex={0} class="relative overflow-x-auto">
    {element("table", "ui-table", props, { ref })}
  </section>
));
