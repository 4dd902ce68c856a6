import type { Signal } from "@preact/signals";
import { Field } from "../components/field.tsx";

interface KeyFieldProps {
  label: string;
  value: Signal<string>;
  required?: boolean;
  autofocus?: boolean;
}

export const KeyField = (props: KeyFieldProps) => (
  <Field
    {...props}
    type="password"
    // A header can carry nothing else.
    pattern="\s*[!-~]*\s*"
    hint="Kept in this browser and sent with each message. The builder's server never stores it."
  />
);
