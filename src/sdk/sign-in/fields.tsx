import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { MAX_NAME_LENGTH, PASSWORD_LENGTH } from "../../protocol/sign-in.ts";
import { useFlow } from "./flow.ts";

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  input: Record<string, string | number | boolean | undefined>;
  /** What stands inside the field's box. */
  children?: ComponentChildren;
}

/** Its text is the browser's until the form is sent, since a password manager may fill it with no event. */
export function Field({ label, name, hint, input, children }: FieldProps): VNode {
  const { problem, step } = useFlow();
  // A link's dialog is a tree of its own, whose ids start again.
  const id = `${step.view}-${useId()}`;
  const error = problem?.field === name ? problem.message : undefined;
  return (
    <div class="si-field">
      <label for={id}>{label}</label>
      <div class={children ? "si-secret" : undefined}>
        <input
          id={id}
          name={name}
          required
          aria-invalid={error ? true : undefined}
          aria-describedby={error || hint ? `${id}-note` : undefined}
          {...input}
        />
        {children}
      </div>
      {error ? (
        <p key="error" id={`${id}-note`} class="si-error" role="alert">
          {error}
        </p>
      ) : (
        hint && (
          <p id={`${id}-note`} class="si-hint">
            {hint}
          </p>
        )
      )}
    </div>
  );
}

export const VERBATIM = { autocapitalize: "none", autocorrect: "off", spellcheck: false };

export const NameField = (): VNode => (
  <Field
    label="Name (optional)"
    name="name"
    input={{ autocomplete: "name", required: false, maxLength: MAX_NAME_LENGTH }}
  />
);

export function EmailField(): VNode {
  const input = { type: "email", autocomplete: "username", defaultValue: useFlow().step.email, ...VERBATIM };
  return <Field label="Email" name="email" input={input} />;
}

/** Tells a password manager whose password it is, in a form that asks for no address. */
export function KnownEmail(): VNode {
  const { auth, step } = useFlow();
  return <input hidden readOnly type="email" autocomplete="username" value={auth?.email ?? step.email} />;
}

/** It has no `maxLength`, which would cut a pasted code that has spaces. */
export const CodeField = (): VNode => (
  <Field label="Code" name="code" input={{ autocomplete: "one-time-code", inputMode: "numeric", ...VERBATIM }} />
);

export function PasswordField({ label = "Password", isNew = false }): VNode {
  const [isShown, setShown] = useState(false);
  const input = {
    type: isShown ? "text" : "password",
    autocomplete: isNew ? "new-password" : "current-password",
    ...VERBATIM,
  };
  const hint = isNew ? `At least ${PASSWORD_LENGTH.min} characters` : undefined;
  return (
    <Field label={label} name={isNew ? "new-password" : "password"} hint={hint} input={input}>
      <button type="button" onClick={() => setShown(!isShown)}>
        {isShown ? "Hide " : "Show "}
        <span class="si-unseen">{label.toLowerCase()}</span>
      </button>
    </Field>
  );
}
