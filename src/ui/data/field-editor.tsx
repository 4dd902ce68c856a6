import { ArrowUp, Plus, X } from "lucide-preact";
import { useId } from "preact/hooks";
import { valueAt } from "../../protocol/columns.ts";
import type { ValueInfo } from "../../protocol/data.ts";
import { Button } from "../components/button.tsx";
import { ValueInput } from "./value-input.tsx";
import { blankOf } from "./values.ts";
import type { WhichTable } from "./view.ts";

interface EditorProps {
  which: WhichTable;
  /** What its label says. */
  name: string;
  /** As a column is named. */
  path: string;
  info: ValueInfo;
  value: unknown;
  /** The paths of the numbers that are times. */
  moments: Set<string>;
  onChange(value: unknown): void;
}

function Items({ item, ...props }: EditorProps & { item: ValueInfo }) {
  const { name, path, value, onChange } = props;
  const items = value as unknown[];
  return (
    <>
      {items.map((each, index) => {
        const label = `${name} ${index + 1}`;
        const inner = {
          ...props,
          info: item,
          value: each,
          onChange: (next: unknown) => onChange(items.with(index, next)),
        };
        return (
          <div key={index} class="item">
            {item.item || item.fields ? (
              <FieldEditor {...inner} name={label} path={`${path}[]`} />
            ) : (
              <div class="field">
                <ValueInput {...inner} label={label} />
              </div>
            )}
            <Button
              variant="quiet"
              icon={ArrowUp}
              label={`Move ${label} up`}
              class={index === 0 ? "absent" : ""}
              onClick={() => onChange(items.toSpliced(index - 1, 2, each, items[index - 1]))}
            />
            <Button
              variant="quiet"
              icon={X}
              label={`Remove ${label}`}
              onClick={() => onChange(items.toSpliced(index, 1))}
            />
          </div>
        );
      })}
    </>
  );
}

/** The labelled controls for a field of any type. */
export function FieldEditor(props: EditorProps) {
  const { name, path, info, value, moments, onChange } = props;
  const id = useId();
  const { item, fields } = info;
  if (!item && !fields) {
    return (
      <div class="field">
        <label for={id}>{name}</label>
        <ValueInput {...props} id={id} isMoment={moments.has(path)} />
        {info.refersTo === "user" && !value && (
          <small>The id of the user whose row it is. Copy it from another of theirs.</small>
        )}
      </div>
    );
  }
  const isSet = value !== undefined;
  return (
    <fieldset class="group">
      <legend>{name}</legend>
      {isSet && item && <Items {...props} item={item} />}
      {isSet &&
        fields?.map((field) => (
          <FieldEditor
            {...props}
            key={field.name}
            name={field.name}
            path={`${path}.${field.name}`}
            info={field}
            value={valueAt(value, [field.name])}
            onChange={(next) => onChange({ ...(value as object), [field.name]: next })}
          />
        ))}
      {(item || info.optional) && (
        <div class="row">
          {item && (
            <Button
              icon={Plus}
              label={`Add to ${name}`}
              onClick={() => onChange([...((value ?? []) as unknown[]), blankOf(item)])}
            >
              Add
            </Button>
          )}
          {fields && !isSet && (
            <Button
              icon={Plus}
              label={`Fill in ${name}`}
              onClick={() => onChange(blankOf({ ...info, optional: false }))}
            >
              Fill in
            </Button>
          )}
          {info.optional && isSet && (
            <Button variant="quiet" label={`Clear ${name}`} onClick={() => onChange(undefined)}>
              Clear
            </Button>
          )}
        </div>
      )}
    </fieldset>
  );
}
