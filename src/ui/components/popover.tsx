import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { useMove } from "../lib/router.ts";
import { Button, type ButtonProps } from "./button.tsx";

const MARGIN_PIXELS = 8;

interface PopoverProps extends Pick<ButtonProps, "icon" | "class"> {
  label: string;
  /** The button's text. */
  text?: string;
  narrow?: boolean;
  children: ComponentChildren | ((close: () => void) => ComponentChildren);
}

/** A button, and a panel beside it on the side that has more room. The browser closes it on Escape or a click elsewhere. */
export function Popover({ text, narrow, children, ...button }: PopoverProps) {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);
  const close = () => panel.current?.hidePopover();
  useMove(close);

  function place() {
    const anchor = panel.current?.previousElementSibling?.getBoundingClientRect();
    if (!anchor || !panel.current) return;
    const isBelow = anchor.top < innerHeight * 0.6;
    const edge = isBelow ? anchor.bottom + 6 : innerHeight - anchor.top + 6;
    const side = anchor.left < innerWidth / 4 ? "left" : "right";
    const inset = side === "left" ? anchor.left : innerWidth - anchor.right;
    panel.current.style.cssText = `${isBelow ? "top" : "bottom"}: ${edge}px;
      ${side}: clamp(${MARGIN_PIXELS}px, ${inset}px, 100vw - var(--width) - ${MARGIN_PIXELS}px);
      max-height: ${innerHeight - edge - MARGIN_PIXELS}px`;
  }

  return (
    <>
      <Button {...button} variant="quiet" popovertarget={id} onClick={place}>
        {text}
      </Button>
      <div ref={panel} id={id} class={narrow ? "popover narrow" : "popover"} popover="auto">
        {typeof children === "function" ? children(close) : children}
      </div>
    </>
  );
}
