import type { LucideIcon } from "lucide-preact";
import { useId } from "preact/hooks";

interface SegmentedProps<Value> {
  label: string;
  options: readonly { value: Value; label: string; icon: LucideIcon }[];
  /** A signal, or anything else that can be read and set like one. */
  value: { value: Value };
  iconsOnly?: boolean;
}

/** One choice among a few, as radio buttons. */
export function Segmented<Value extends string>({ label, options, value, iconsOnly }: SegmentedProps<Value>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value} title={option.label}>
          <input
            type="radio"
            name={name}
            checked={value.value === option.value}
            onChange={() => {
              value.value = option.value;
            }}
          />
          <option.icon />
          <span class={iconsOnly ? "unseen" : undefined}>{option.label}</span>
        </label>
      ))}
    </div>
  );
}
