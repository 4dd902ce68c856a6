import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { type Classes, cn } from "./props";
import { Toaster } from "./toast";

interface AppShellProps extends Classes {
  brand: ComponentChildren;
  /** Links. The one with `aria-current="page"` is marked. */
  nav?: ComponentChildren;
  actions?: ComponentChildren;
  /** On a wide screen, the bar stands at the side. */
  sidebar?: boolean;
  children?: ComponentChildren;
}

/** The frame of every page. Its `class` goes on `<main>`. */
export function AppShell({ brand, nav, actions, sidebar, children, ...props }: AppShellProps) {
  const main = useRef<HTMLElement>(null);
  return (
    <div class={cn("ui-shell", sidebar && "ui-shell-sidebar")}>
      <header class="ui-bar">
        {nav && (
          <button type="button" class="ui-skip" onClick={() => main.current?.focus()}>
            Skip to content
          </button>
        )}
        <div class="ui-brand">{brand}</div>
        {nav && <nav class="ui-nav">{nav}</nav>}
        {actions && <div class="ui-actions">{actions}</div>}
      </header>
      <main ref={main} tabIndex={-1} class={cn("ui-main", props.class, props.className)}>
        {children}
      </main>
      <Toaster />
    </div>
  );
}
