import type { ComponentChildren } from "preact";
import { Spinner } from "./button.tsx";
import { Logo } from "./logo.tsx";

interface PlaceholderProps {
  title: string;
  text?: string;
  children?: ComponentChildren;
}

/** Fills a pane that has nothing to show: what is happening, and the next step. */
export const Placeholder = ({ title, text, children }: PlaceholderProps) => (
  <div class="placeholder">
    <Logo size={36} />
    <h2>{title}</h2>
    {text && <p>{text}</p>}
    {children}
  </div>
);

export const Loading = ({ label }: { label: string }) => (
  <div class="placeholder loading" role="status">
    <Spinner />
    <p>{label}…</p>
  </div>
);
