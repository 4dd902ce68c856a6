import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface SectionProps {
  title: string;
  text?: ComponentChildren;
  /** Buttons beside the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** One topic of a page of settings. */
export function Section({ title, text, actions, children }: SectionProps) {
  const id = useId();
  return (
    <section class="stack" aria-labelledby={id}>
      <header class="row spread">
        <h2 id={id}>{title}</h2>
        {actions && <div class="row">{actions}</div>}
      </header>
      {text && <p class="muted">{text}</p>}
      {children}
    </section>
  );
}
