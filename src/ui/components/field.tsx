import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface FieldProps {
  label: string;
  value: Signal<string>;
  hint?: ComponentChildren;
  /** Why the value was refused. */
  problem?: string;
  type?: "text" | "password" | "url" | "search";
  placeholder?: string;
  autocomplete?: string;
  pattern?: string;
  /** What to say when the value does not fit `pattern` or `type`. */
  mismatch?: string;
  maxLength?: number;
  required?: boolean;
  autofocus?: boolean;
  onPaste?(event: ClipboardEvent): void;
}

/** A labelled input for a name, a key or an address, so never spell-checked. */
export function Field(props: FieldProps) {
  const { label, value, hint, problem, mismatch, type = "text", autocomplete = "off", ...rest } = props;
  const id = useId();
  const invalid = useSignal<{ value: string; cause: string }>();
  const cause = invalid.value?.value === value.value ? invalid.value.cause : problem;

  /** The browser's own bubble says no more than "Please match the requested format". */
  function explain(event: Event & { currentTarget: HTMLInputElement }) {
    const input = event.currentTarget;
    event.preventDefault();
    const cause = value.value.trim() === "" ? "This cannot be empty" : (mismatch ?? input.validationMessage);
    invalid.value = { value: value.value, cause };
    input.form?.querySelector<HTMLElement>(":invalid")?.focus();
  }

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
        aria-invalid={cause ? true : undefined}
        aria-describedby={[cause && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(" ") || undefined}
        onInvalid={explain}
        onInput={(event) => {
          value.value = event.currentTarget.value;
        }}
      />
      {cause && (
        <small id={`${id}-problem`} class="field-problem" role="alert">
          {cause}
        </small>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
