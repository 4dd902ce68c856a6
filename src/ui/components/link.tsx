import type { ComponentChildren } from "preact";
import { navigate } from "../lib/router.ts";

interface LinkProps {
  to: string;
  class?: string;
  label?: string;
  title?: string;
  current?: boolean;
  onFollow?(): void;
  children: ComponentChildren;
}

/** A link within the builder. */
export function Link({ to, label, current, onFollow, ...rest }: LinkProps) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
    onFollow?.();
  }
  return <a {...rest} href={to} aria-label={label} aria-current={current ? "page" : undefined} onClick={follow} />;
}
