import { type ComponentChildren, createContext, toChildArray, type VNode } from "preact";
import { forwardRef } from "preact/compat";
import { useContext, useId } from "preact/hooks";
import { Alert } from "./alert";
import { type Classes, cn, element, type Props } from "./props";

interface Labels {
  label: ComponentChildren;
  hint?: ComponentChildren;
  error?: string;
}

const Control = createContext({});

const wiring = (id: string, { hint, error }: Omit<Labels, "label">) => ({
  id,
  "aria-invalid": error ? true : undefined,
  "aria-describedby": cn(!!hint && `${id}-hint`, error && `${id}-error`) || undefined,
});

const Notes = ({ id, hint, error }: Omit<Labels, "label"> & { id: string }) => (
  <>
    {hint && (
      <div id={`${id}-hint`} class="ui-hint">
        {hint}
      </div>
    )}
    <Alert id={`${id}-error`}>{error}</Alert>
  </>
);

/** Gives the Input, Textarea or Select inside it a label, a hint and an error. */
export function Field({ label, children, ...props }: Labels & Classes & { children: ComponentChildren }) {
  const spareId = useId();
  const id = (toChildArray(children)[0] as VNode<{ id?: string }> | undefined)?.props?.id ?? spareId;
  return (
    <div class={cn("ui-field", props.class, props.className)}>
      <label for={id} class="ui-label">
        {label}
      </label>
      <Control.Provider value={wiring(id, props)}>{children}</Control.Provider>
      <Notes id={id} hint={props.hint} error={props.error} />
    </div>
  );
}

export const Input = forwardRef<HTMLInputElement, Props<"input">>((props, ref) =>
  element("input", "ui-input", { ...useContext(Control), ...props }, { ref }),
);

export const Textarea = forwardRef<HTMLTextAreaElement, Props<"textarea">>((props, ref) =>
  element("textarea", "ui-input", { ...useContext(Control), ...props }, { ref }),
);

/** The browser's own list, of `<option>` children. */
export const Select = forwardRef<HTMLSelectElement, Props<"select">>((props, ref) =>
  element("select", "ui-input ui-select", { ...useContext(Control), ...props }, { ref }),
);

/** Its `class` goes on the row, and every other attribute on the box. */
export const Checkbox = forwardRef<HTMLInputElement, Omit<Props<"input">, "label" | "id"> & Labels & { id?: string }>(
  ({ label, hint, error, class: own, className, ...props }, ref) => {
    const spareId = useId();
    const id = props.id ?? spareId;
    return (
      <div class={cn("ui-choice", own, className)}>
        {element("input", "ui-checkbox", {}, { type: "checkbox", ...wiring(id, { hint, error }), ...props, ref })}
        <label for={id}>{label}</label>
        <Notes id={id} hint={hint} error={error} />
      </div>
    );
  },
);
