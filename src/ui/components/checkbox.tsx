import type { Signal } from "@preact/signals";

interface CheckboxProps {
  label: string;
  value: Signal<boolean>;
  disabled?: boolean;
}

export const Checkbox = ({ label, value, disabled }: CheckboxProps) => (
  <label class="checkbox">
    <input
      type="checkbox"
      checked={value.value}
      disabled={disabled}
      onChange={(event) => {
        value.value = event.currentTarget.checked;
      }}
    />
    {label}
  </label>
);
