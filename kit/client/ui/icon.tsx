import { type Classes, cn } from "./props";

/** One stroked path on a grid of 24, in the text's colour. */
export const Icon = (props: Classes & { d: string }) => (
  <svg aria-hidden="true" viewBox="0 0 24 24" class={cn("ui-icon", props.class, props.className)}>
    <path d={props.d} />
  </svg>
);

export const CROSS = "M6 6l12 12M18 6L6 18";
