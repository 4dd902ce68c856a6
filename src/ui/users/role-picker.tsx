import { type Signal, useSignal } from "@preact/signals";
import { Field } from "../components/field.tsx";

export interface RoleChoice {
  known: string[];
  ticked: Signal<string[]>;
  other: Signal<string>;
  /** Those that are ticked, and the one that is typed. */
  chosen(): string[];
}

export function useRoleChoice(declared: string[], held: string[]): RoleChoice {
  const ticked = useSignal(held);
  const other = useSignal("");
  return {
    known: [...new Set([...declared, ...held])],
    ticked,
    other,
    chosen: () => [...new Set([...ticked.value, other.value.trim()])].filter(Boolean),
  };
}

/** An app need not declare its roles, so any can be typed. */
export function RolePicker({ choice: { known, ticked, other } }: { choice: RoleChoice }) {
  const tick = (role: string, isTicked: boolean) => {
    ticked.value = isTicked ? [...ticked.value, role] : ticked.value.filter((each) => each !== role);
  };
  return (
    <>
      {known.length > 0 && (
        <fieldset class="role-picker">
          <legend>Roles</legend>
          {known.map((role) => (
            <label key={role} class="checkbox">
              <input
                type="checkbox"
                checked={ticked.value.includes(role)}
                onChange={({ currentTarget }) => tick(role, currentTarget.checked)}
              />
              {role}
            </label>
          ))}
        </fieldset>
      )}
      <Field
        label={known.length > 0 ? "Another role" : "Role"}
        value={other}
        hint="Optional. A role counts only where the app asks for it by that name."
      />
    </>
  );
}
