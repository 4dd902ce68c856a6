import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface ChoicesProps<Value> {
  legend: ComponentChildren;
  options: { value: Value; label: string }[];
  value: Value | undefined;
  onChange(value: Value): void;
  children?: ComponentChildren;
}

/** One choice among several that are too long for `Segmented`. */
export function Choices<Value extends string>({ legend, options, value, onChange, children }: ChoicesProps<Value>) {
  const name = useId();
  return (
    <fieldset class="choices">
      <legend>{legend}</legend>
      {options.map((option) => (
        <label key={option.value} class="checkbox">
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.label}
        </label>
      ))}
      {children}
    </fieldset>
  );
}
