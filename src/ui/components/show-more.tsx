import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "./button.tsx";

/** A button that gives way to its children. They mount only then, so a next page loads on request. */
export function ShowMore({ label, children }: { label: string; children: ComponentChildren }) {
  const isShown = useSignal(false);
  function show() {
    isShown.value = true;
  }
  return isShown.value ? children : <Button onClick={show}>{label}</Button>;
}
