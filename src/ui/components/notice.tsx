import { CircleAlert, Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";

const ICONS = { info: Info, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone: keyof typeof ICONS;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone, action, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : "note"}>
      <Icon />
      <p>{children}</p>
      {action}
    </div>
  );
}

/** A failure, when there is one. */
export const Problem = ({ text, action }: { text?: string; action?: ComponentChildren }) =>
  text ? (
    <Notice tone="danger" action={action}>
      {text}
    </Notice>
  ) : null;
