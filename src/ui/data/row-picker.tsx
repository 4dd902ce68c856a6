import { useSignal } from "@preact/signals";
import { useEffect, useId } from "preact/hooks";
import { api } from "../lib/api.ts";
import { TYPING_MS, type WhichTable } from "./view.ts";

const OFFERED_ROWS = 20;

interface RowPickerProps {
  which: WhichTable;
  /** The one that the id is of. */
  table: string;
  value: unknown;
  onText(text: string): void;
  id?: string;
  label?: string;
}

/** A row's id, which is found by typing any of that row's text. */
export function RowPicker({ which, table, value, onText, id, label }: RowPickerProps) {
  const listId = useId();
  const text = String(value ?? "");
  const found = useSignal<{ text: string; rows: { id: string; label: string }[] }>();
  useEffect(() => {
    let isWanted = true;
    async function search() {
      const query = { search: text.slice(0, 200) || undefined, limit: OFFERED_ROWS, labels: "true" } as const;
      const { rows, labels = {} } = await api("GET /v1/projects/{id}/apps/{app}/tables/{table}", {
        ...which,
        table,
        query,
      });
      if (isWanted) found.value = { text, rows: rows.map(({ id }) => ({ id, label: labels[`${table}/${id}`] ?? id })) };
    }
    // An id can still be pasted when the offer fails.
    const timer = setTimeout(() => search().catch(() => {}), TYPING_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text, table]);
  const chosen = found.value?.rows.find((row) => row.id === text);
  const isUnknown = text !== "" && found.value?.text === text && !chosen;
  return (
    <div class="row-picker">
      <input
        id={id}
        aria-label={label}
        aria-describedby={`${listId}-hint`}
        type="text"
        list={listId}
        autocomplete="off"
        placeholder={`Search ${table}`}
        value={text}
        onInput={({ currentTarget }) => onText(currentTarget.value)}
      />
      <datalist id={listId}>
        {found.value?.rows.map((row) => (
          <option key={row.id} value={row.id} label={row.label} />
        ))}
      </datalist>
      <small id={`${listId}-hint`}>
        {isUnknown ? `No row of ${table} has this id. Pick one from the list.` : chosen?.label}
      </small>
    </div>
  );
}
