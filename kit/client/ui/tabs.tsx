import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { type Classes, cn } from "./props";

interface TabsProps<Tab extends string> extends Classes {
  /** Names the row of tabs for screen readers. */
  label: string;
  tabs: readonly Tab[];
  value: Tab;
  onChange(tab: NoInfer<Tab>): void;
  /** Shown at the end of the row. */
  actions?: ComponentChildren;
  /** The chosen tab's panel. */
  children?: ComponentChildren;
}

export function Tabs<Tab extends string>({ label, tabs, value, onChange, ...props }: TabsProps<Tab>) {
  const id = useId();
  const chosen = Math.max(0, tabs.indexOf(value));

  function move(event: KeyboardEvent) {
    const last = tabs.length - 1;
    const to = { ArrowRight: (chosen + 1) % tabs.length, ArrowLeft: chosen ? chosen - 1 : last, Home: 0, End: last }[
      event.key
    ];
    if (to === undefined) return;
    event.preventDefault();
    onChange(tabs[to] as Tab);
    document.getElementById(`${id}-${to}`)?.focus();
  }

  return (
    <div class={cn("ui-tabs", props.class, props.className)}>
      <div class="ui-tab-bar">
        <div role="tablist" aria-label={label} onKeyDown={move}>
          {tabs.map((tab, index) => (
            <button
              key={tab}
              type="button"
              role="tab"
              id={`${id}-${index}`}
              aria-selected={index === chosen}
              aria-controls={id}
              tabIndex={index === chosen ? 0 : -1}
              class="ui-tab"
              onClick={() => onChange(tab)}
            >
              {tab}
            </button>
          ))}
        </div>
        {props.actions}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a panel may hold nothing else that Tab can reach. */}
      <div role="tabpanel" id={id} aria-labelledby={`${id}-${chosen}`} tabIndex={0}>
        {props.children}
      </div>
    </div>
  );
}
