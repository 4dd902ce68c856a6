import { LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";

export interface ButtonProps {
  variant?: "primary" | "plain" | "quiet" | "danger";
  type?: "button" | "submit";
  icon?: LucideIcon;
  /** The name of a button that shows only its icon, or a fuller name than its text. */
  label?: string;
  title?: string;
  /** A busy button ignores clicks but keeps the focus, which a disabled one would drop. */
  busy?: boolean;
  disabled?: boolean;
  class?: string;
  "aria-pressed"?: boolean;
  popovertarget?: string;
  onClick?(): unknown;
  children?: ComponentChildren;
}

export const Spinner = () => <LoaderCircle class="spinner" />;

export function Button(props: ButtonProps) {
  const { variant = "plain", type = "button", icon: Icon, label, title, busy, onClick, children, ...rest } = props;
  return (
    <button
      {...rest}
      type={type}
      class={`button ${variant} ${children ? "" : "icon-only"} ${props.class ?? ""}`}
      aria-label={label}
      aria-disabled={busy || undefined}
      title={title ?? label}
      onClick={(event) => (busy ? event.preventDefault() : onClick?.())}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children && <span>{children}</span>}
    </button>
  );
}
