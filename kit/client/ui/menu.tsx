import type { ComponentChildren } from "preact";
import { forwardRef } from "preact/compat";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type ButtonLook } from "./button";
import { element, type Props } from "./props";

const GAP = 6;

/** Under the button, or over it where there is no room, and always on the screen. */
function place(menu: HTMLElement, button: HTMLElement) {
  const { left, right, top, bottom } = button.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = menu;
  menu.style.left = `${Math.max(GAP, left + width + GAP > innerWidth || left > innerWidth / 2 ? right - width : left)}px`;
  menu.style.top = `${Math.max(GAP, bottom + height + GAP > innerHeight ? top - height - GAP : bottom + GAP)}px`;
}

const itemsOf = (menu: HTMLElement | null) => [
  ...(menu?.querySelectorAll<HTMLElement>("[role=menuitem]:not([disabled])") ?? []),
];

/** A button that shows `label`, and opens a list of MenuItems. Other attributes go on the button. */
export function Menu({ label, children, ...props }: Props<"button"> & ButtonLook & { label: ComponentChildren }) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  // The item that takes the focus first, or nothing while it is closed.
  const [start, setStart] = useState<0 | -1>();
  const isOpen = start !== undefined;

  function close() {
    button.current?.focus();
    setStart(undefined);
  }

  useLayoutEffect(() => {
    const [list, opener] = [menu.current, button.current];
    if (!list || !opener) return;
    const follow = () => place(list, opener);
    const leave = ({ target }: Event) => [list, opener].some((part) => part.contains(target as Node)) || close();
    list.showPopover();
    follow();
    (itemsOf(list).at(start ?? 0) ?? list).focus();
    addEventListener("pointerdown", leave);
    addEventListener("scroll", follow, true);
    addEventListener("resize", follow);
    return () => {
      removeEventListener("pointerdown", leave);
      removeEventListener("scroll", follow, true);
      removeEventListener("resize", follow);
    };
  }, [start]);

  function openByArrow(event: KeyboardEvent) {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    setStart(event.key === "ArrowUp" ? -1 : 0);
  }

  function move(event: KeyboardEvent) {
    const { key } = event;
    const items = itemsOf(menu.current);
    const at = items.indexOf(event.target as HTMLElement);
    const onward = [...items.slice(at + 1), ...items.slice(0, at + 1)];
    const next = /^\S$/.test(key)
      ? onward.find((item) => item.textContent?.trim().toLowerCase().startsWith(key.toLowerCase()))
      : { ArrowDown: onward[0], ArrowUp: items.at(at - 1), Home: items[0], End: items.at(-1) }[key];
    if (next || key === "Escape") event.preventDefault();
    if (key === "Escape" || key === "Tab") close();
    next?.focus();
  }

  return (
    <>
      <Button
        variant="outline"
        id={id}
        {...props}
        ref={button}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setStart(isOpen ? undefined : 0)}
        onKeyDown={openByArrow}
      >
        {label}
      </Button>
      {isOpen && (
        <div
          ref={menu}
          role="menu"
          popover="manual"
          tabIndex={-1}
          aria-labelledby={props.id ?? id}
          class="ui-menu"
          onKeyDown={move}
          // Before the item acts, so that a dialog which it opens gives the focus back to the button.
          onClickCapture={() => button.current?.focus()}
          onClick={() => setStart(undefined)}
        >
          {children}
        </div>
      )}
    </>
  );
}

export const MenuItem = forwardRef<HTMLButtonElement, Props<"button">>((props, ref) =>
  element("button", "ui-menu-item", props, { ref, type: "button", role: "menuitem", tabIndex: -1 }),
);
