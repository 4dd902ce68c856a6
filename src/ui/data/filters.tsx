import { X } from "lucide-preact";
import { type Column, isTime, operatorsOf } from "../../protocol/columns.ts";
import type { Filter, Operator, ValueInfo } from "../../protocol/data.ts";
import { Button } from "../components/button.tsx";
import { ValueInput } from "./value-input.tsx";
import { titleOf } from "./values.ts";
import { needsValue, type WhichTable } from "./view.ts";

const WORDS: Record<Operator, string> = {
  contains: "contains",
  lacks: "does not contain",
  is: "is",
  isNot: "is not",
  startsWith: "starts with",
  has: "has",
  hasNot: "does not have",
  above: "is more than",
  atLeast: "is at least",
  below: "is less than",
  atMost: "is at most",
  empty: "is empty",
  notEmpty: "is not empty",
};
const TIME_WORDS: Partial<typeof WORDS> = {
  atLeast: "is from",
  below: "is before",
  atMost: "is up to",
};

/** No two times are quite the same, so they are filtered by the day. */
const offeredFor = (column: Column, moments: Set<string>) =>
  operatorsOf(column).filter((op) => !moments.has(column.name) || !["is", "isNot", "above", "atMost"].includes(op));

export const filterOn = (column: Column, moments: Set<string>): Filter => ({
  field: column.name,
  op: offeredFor(column, moments)[0] ?? "is",
});

/** What a filter compares a column with. */
function operandOf(column: Column, { op }: Filter): ValueInfo {
  if (op === "contains" || op === "lacks") return { type: "string", optional: true };
  return { ...(column.item ?? column), optional: true };
}

interface FiltersProps {
  which: WhichTable;
  columns: Column[];
  filters: Filter[];
  moments: Set<string>;
  onChange(filters: Filter[]): void;
}

/** A row must pass all of them. */
export function Filters({ which, columns, filters, moments, onChange }: FiltersProps) {
  return (
    <ul class="filters" aria-label="Filters">
      {filters.map((filter, index) => {
        const column = columns.find(({ name }) => name === filter.field);
        if (!column) return null;
        const label = `Filter ${index + 1}`;
        const set = (next: Filter) => onChange(filters.with(index, next));
        const isMoment = isTime(column) || moments.has(column.name);
        const words = { ...WORDS, ...((isMoment || column.type === "string") && TIME_WORDS) };
        return (
          <li key={index} class="field">
            <select
              aria-label={`${label}: field`}
              value={filter.field}
              onChange={({ currentTarget }) => set(filterOn(columns[currentTarget.selectedIndex] ?? column, moments))}
            >
              {columns.map((each) => (
                <option key={each.name} value={each.name}>
                  {titleOf(each)}
                </option>
              ))}
            </select>
            <select
              aria-label={`${label}: test`}
              value={filter.op}
              onChange={({ currentTarget }) => set({ ...filter, op: currentTarget.value as Operator })}
            >
              {offeredFor(column, moments).map((op) => (
                <option key={op} value={op}>
                  {words[op]}
                </option>
              ))}
            </select>
            {needsValue(filter) && (
              <ValueInput
                key={filter.field}
                which={which}
                label={`${label}: value`}
                info={operandOf(column, filter)}
                value={filter.value}
                isMoment={isMoment}
                isInFilter
                onChange={(value) =>
                  set({
                    ...filter,
                    value: (isTime(column) && value ? new Date(Number(value)).toISOString() : value) as Filter["value"],
                  })
                }
              />
            )}
            <Button
              variant="quiet"
              icon={X}
              label={`Remove filter ${index + 1}`}
              onClick={() => onChange(filters.toSpliced(index, 1))}
            />
          </li>
        );
      })}
    </ul>
  );
}
