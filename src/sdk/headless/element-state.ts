import type { ElementState } from "../../protocol/headless.ts";
import { isChecked, isDisabled, textOf } from "./accessibility.ts";

export const stateOf = (element: Element): ElementState => ({
  text: textOf(element),
  value: String(Reflect.get(element, "value") ?? ""),
  checked: isChecked(element),
  disabled: isDisabled(element),
  attributes: Object.fromEntries(element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? ""])),
});
