import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Field } from "../components/field.tsx";

interface KeyFieldProps {
  label: string;
  value: Signal<string>;
  required?: boolean;
  autofocus?: boolean;
  hint?: ComponentChildren;
}

export const KeyField = (props: KeyFieldProps) => (
  <Field
    hint="Kept in this browser until you sign out, and sent with each message. The builder's server never stores it."
    {...props}
    type="password"
    // A header can carry nothing else.
    pattern={props.required ? "\\s*[!-~]+\\s*" : "\\s*[!-~]*\\s*"}
    mismatch="A key has no spaces, accents or curly quotes. Copy it again"
  />
);
