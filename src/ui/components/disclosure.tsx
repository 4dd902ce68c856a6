import { useSignal } from "@preact/signals";
import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";

interface DisclosureProps {
  summary: ComponentChildren;
  children?: ComponentChildren;
}

/** One line that expands. Its detail is rendered only while open, which keeps a long chat light. */
export function Disclosure({ summary, children }: DisclosureProps) {
  const open = useSignal(false);
  return (
    <details
      class="disclosure"
      onToggle={(event) => {
        open.value = event.currentTarget.open;
      }}
    >
      <summary>
        {summary}
        <ChevronRight class="chevron" />
      </summary>
      {open.value && children}
    </details>
  );
}
