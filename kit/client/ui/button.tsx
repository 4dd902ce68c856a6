import { forwardRef } from "preact/compat";
import { element, type Props } from "./props";

export interface ButtonLook {
  variant?: "default" | "secondary" | "outline" | "ghost" | "destructive";
  size?: "default" | "sm" | "lg" | "icon";
}

/** Makes a link look like a button. */
export const buttonClass = ({ variant = "default", size = "default" }: ButtonLook = {}) =>
  `ui-button ui-button-${variant}${size === "default" ? "" : ` ui-button-${size}`}`;

const ignore = (event: Event) => event.preventDefault();

/** A `busy` button ignores presses, and unlike a disabled one it keeps the focus. */
export const Button = forwardRef<HTMLButtonElement, Props<"button"> & ButtonLook & { busy?: boolean }>(
  ({ variant, size, busy, type = "button", ...props }, ref) =>
    element("button", buttonClass({ variant, size }), props, {
      ref,
      type,
      ...(busy && { "aria-disabled": true, onClick: ignore }),
    }),
);
