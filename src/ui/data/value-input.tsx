import { useSignal } from "@preact/signals";
import type { ValueInfo } from "../../protocol/data.ts";
import { RowPicker } from "./row-picker.tsx";
import { localTime } from "./values.ts";
import type { WhichTable } from "./view.ts";

type Typed = { currentTarget: { value: string } };

export interface ValueInputProps {
  which: WhichTable;
  info: ValueInfo;
  value: unknown;
  /** `undefined` is no value. */
  onChange(value: unknown): void;
  id?: string;
  label?: string;
  /** A number that is a time in milliseconds. */
  isMoment?: boolean;
  isInFilter?: boolean;
}

/** Keeps what is typed, since `1.` and `1.50` are not how their numbers are written. */
function NumberInput({ info, value, onChange, id, label }: ValueInputProps) {
  const typed = useSignal("");
  const numberIn = (text: string) => (text === "" ? undefined : Number(text));
  return (
    <input
      id={id}
      aria-label={label}
      type="number"
      step="any"
      required={!info.optional}
      value={numberIn(typed.value) === value ? typed.value : String(value ?? "")}
      onInput={({ currentTarget }) => {
        typed.value = currentTarget.value;
        onChange(numberIn(currentTarget.value));
      }}
    />
  );
}

/** The control for one value that is neither a list nor an object. */
export function ValueInput(props: ValueInputProps) {
  const { info, value, onChange, id, label, isMoment, isInFilter } = props;
  const shared = { id, "aria-label": label };
  const choices = info.choices ?? (info.type === "boolean" ? [true, false] : undefined);
  if (choices) {
    const pick = ({ currentTarget }: Typed & { currentTarget: { selectedIndex: number } }) =>
      onChange(choices[currentTarget.selectedIndex - 1]);
    return (
      <select {...shared} required={!info.optional} onChange={pick}>
        <option value="" selected={value === undefined} disabled={!info.optional} hidden={!info.optional}>
          {info.optional ? "Not set" : "Choose…"}
        </option>
        {choices.map((choice) => (
          <option key={String(choice)} value={String(choice)} selected={choice === value}>
            {choice === true ? "Yes" : choice === false ? "No" : choice}
          </option>
        ))}
      </select>
    );
  }
  if (isMoment && isInFilter) {
    const set = ({ currentTarget: { value } }: Typed) => onChange(Date.parse(`${value}T00:00`) || undefined);
    return <input {...shared} type="date" defaultValue={localTime(value).slice(0, 10)} onChange={set} />;
  }
  if (isMoment) {
    const set = ({ currentTarget }: Typed) =>
      onChange(currentTarget.value ? Date.parse(currentTarget.value) : undefined);
    return (
      <input
        {...shared}
        type="datetime-local"
        required={!info.optional && value !== 0}
        value={localTime(value)}
        onChange={set}
      />
    );
  }
  if (info.type === "number") return <NumberInput {...props} />;
  const onText = (text: string) => onChange(text === "" && info.optional ? undefined : text);
  if (info.refTable) return <RowPicker {...props} table={info.refTable} onText={onText} />;
  const text = {
    ...shared,
    value: String(value ?? ""),
    onInput: ({ currentTarget }: Typed) => onText(currentTarget.value),
  };
  return isInFilter ? <input type="text" {...text} /> : <textarea rows={1} {...text} />;
}
