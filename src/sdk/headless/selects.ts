// Which options of a select are chosen.
import { tidy } from "./accessibility.ts";
import { extend, reflectFlags } from "./document.ts";
import "./markup.ts";

/** What a script or a person made of an option, which is apart from its attribute. */
const marks = new WeakMap<Element, boolean>();
/** The option that a select without `multiple` shows. `null` follows a value that no option has. */
const shown = new WeakMap<Element, HTMLOptionElement | null>();

const isMarked = (option: HTMLOptionElement) => marks.get(option) ?? option.defaultSelected;

export const isOffered = (option: HTMLOptionElement): boolean =>
  !option.disabled && !(option.parentElement instanceof HTMLOptGroupElement && option.parentElement.disabled);

function selectOf({ parentElement: parent }: Element): HTMLSelectElement | undefined {
  return parent instanceof HTMLSelectElement ? parent : parent ? selectOf(parent) : undefined;
}

function shownIn(select: HTMLSelectElement): HTMLOptionElement | null {
  const known = shown.get(select);
  if (known === null || (known && selectOf(known) === select)) return known;
  const options = [...select.options];
  const isList = Number(select.getAttribute("size")) > 1;
  const found = options.findLast(isMarked) ?? (isList ? undefined : options.find(isOffered));
  if (found) shown.set(select, found);
  return found ?? null;
}

export function choose(select: HTMLSelectElement, option: HTMLOptionElement | undefined): void {
  for (const each of select.options) marks.set(each, each === option);
  shown.set(select, option ?? null);
}

export function resetSelect(select: HTMLSelectElement): void {
  for (const option of select.options) marks.delete(option);
  shown.delete(select);
}

for (const { prototype } of [HTMLSelectElement, HTMLOptGroupElement]) {
  const { insertBefore } = prototype;
  extend<Element>(prototype, {
    insertBefore(node: Node, before: Node | null) {
      const select = this instanceof HTMLSelectElement ? this : selectOf(this);
      // The choice is made first, so an option that comes before it does not take its place.
      if (select) shownIn(select);
      insertBefore.call(this, node, before);
      if (!select || !(node instanceof Element)) return node;
      const added = node instanceof HTMLOptionElement ? [node] : [...node.querySelectorAll("option")];
      if (added.some(isMarked) || shown.get(select) === null) shown.delete(select);
      return node;
    },
  });
}

extend(HTMLSelectElement.prototype, {
  get type(): string {
    return this.multiple ? "select-multiple" : "select-one";
  },
  get options(): Iterable<Element> {
    return this.querySelectorAll("option");
  },
  get selectedOptions(): HTMLOptionElement[] {
    return this.multiple ? [...this.options].filter(isMarked) : [shownIn(this) ?? []].flat();
  },
  get value(): string {
    return this.selectedOptions[0]?.value ?? "";
  },
  set value(value: string) {
    choose(
      this,
      [...this.options].find((option) => option.value === String(value)),
    );
  },
  get selectedIndex(): number {
    const [first] = this.selectedOptions;
    return first ? [...this.options].indexOf(first) : -1;
  },
  set selectedIndex(index: number) {
    choose(this, this.options[index]);
  },
});

extend(HTMLOptionElement.prototype, {
  get text(): string {
    return tidy(this.textContent);
  },
  get value(): string {
    return this.getAttribute("value") ?? this.text;
  },
  set value(value: string) {
    this.setAttribute("value", value);
  },
  get defaultSelected(): boolean {
    return this.hasAttribute("selected");
  },
  set defaultSelected(selected: boolean) {
    this.toggleAttribute("selected", Boolean(selected));
  },
  get selected(): boolean {
    const select = selectOf(this);
    return select && !select.multiple ? shownIn(select) === this : isMarked(this);
  },
  set selected(selected: boolean) {
    const select = selectOf(this);
    marks.set(this, Boolean(selected));
    if (!select || select.multiple) return;
    if (selected) choose(select, this);
    else if (shown.get(select) === this) shown.delete(select);
  },
});
for (const { prototype } of [HTMLOptionElement, HTMLOptGroupElement]) reflectFlags(prototype, "disabled");
