import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Field } from "../components/field.tsx";

interface SecretFieldProps {
  label: string;
  value: Signal<string>;
  hint?: ComponentChildren;
  problem?: string;
  required?: boolean;
}

export function SecretField(props: SecretFieldProps) {
  /** An input drops line breaks, and a PEM key needs them. */
  function keepLines(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text").trim() ?? "";
    if (!text.includes("\n")) return;
    event.preventDefault();
    props.value.value = text;
  }
  return <Field {...props} type="password" autocomplete="new-password" onPaste={keepLines} />;
}
