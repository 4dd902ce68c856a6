import { h, type JSX, type Ref } from "preact";
import { forwardRef } from "preact/compat";
import "./kit.css";

export interface Classes {
  class?: string;
  className?: string;
}

/** An element's own attributes. */
export type Props<Tag extends keyof JSX.IntrinsicElements> = Omit<JSX.IntrinsicElements[Tag], keyof Classes | "ref"> &
  Classes;

export const cn = (...names: (string | false | null | undefined)[]) => names.filter(Boolean).join(" ");

/** The kit's classes are in a layer below Tailwind's, so the caller's always win. */
export function element(tag: string, base: string, { class: own, className, ...props }: Classes, more: object = {}) {
  return h(tag, { ...props, ...more, class: cn(base, own, className) });
}

/** A component that is one element with one class. */
export const styled = <Tag extends keyof HTMLElementTagNameMap & keyof JSX.IntrinsicElements>(tag: Tag, base: string) =>
  forwardRef((props: Props<Tag>, ref: Ref<HTMLElementTagNameMap[Tag]>) => element(tag, base, props, { ref }));
