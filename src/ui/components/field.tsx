import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface FieldProps {
  label: string;
  value: Signal<string>;
  hint?: ComponentChildren;
  type?: "text" | "password" | "url" | "search";
  placeholder?: string;
  autocomplete?: string;
  pattern?: string;
  maxLength?: number;
  required?: boolean;
  autofocus?: boolean;
}

/** A labelled input for a name, a key or an address, so never spell-checked. */
export function Field({ label, value, hint, type = "text", autocomplete = "off", ...rest }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        {...rest}
        id={id}
        // Preact's types tie each `type` to its own set of roles, which a union cannot satisfy.
        type={type as "text"}
        value={value.value}
        autocomplete={autocomplete}
        autocapitalize="off"
        spellcheck={false}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onInput={(event) => {
          value.value = event.currentTarget.value;
        }}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
