import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { Button, type ButtonProps } from "./button.tsx";

interface PopoverProps extends Pick<ButtonProps, "icon" | "class"> {
  label: string;
  /** The button's text. */
  text?: string;
  children: ComponentChildren | ((close: () => void) => ComponentChildren);
}

/** A button, and a panel under its right edge. The browser closes it on Escape and on a click elsewhere. */
export function Popover({ text, children, ...button }: PopoverProps) {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);

  function place() {
    const anchor = panel.current?.previousElementSibling?.getBoundingClientRect();
    if (!anchor) return;
    panel.current?.style.setProperty("top", `${anchor.bottom + 6}px`);
    panel.current?.style.setProperty("right", `${innerWidth - anchor.right}px`);
  }

  return (
    <>
      <Button {...button} variant="quiet" popovertarget={id} onClick={place}>
        {text}
      </Button>
      <div ref={panel} id={id} class="popover" popover="auto">
        {typeof children === "function" ? children(() => panel.current?.hidePopover()) : children}
      </div>
    </>
  );
}
