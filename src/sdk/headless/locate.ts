import type { LocatorStep, TextPattern } from "../../protocol/headless.ts";
import { CONTROL_ROLES, nameOf, roleOf, textOf, visibleWithin } from "./accessibility.ts";

/** Those whose text is exactly the pattern, and when there are none, those whose text holds it. */
function matching(
  elements: Element[],
  read: (element: Element) => string | null,
  { text, flags, exact }: TextPattern,
): Element[] {
  const texts = new Map(elements.map((element) => [element, read(element)]));
  const where = (test: (found: string) => boolean) =>
    [...texts].filter(([, found]) => found !== null && test(found)).map(([element]) => element);
  if (flags !== undefined) return where((found) => new RegExp(text, flags).test(found));
  const same = where((found) => found === text);
  return exact || same.length > 0 ? same : where((found) => found.toLowerCase().includes(text.toLowerCase()));
}

const innermost = (elements: Element[]) =>
  elements.filter((outer) => !elements.some((inner) => inner !== outer && outer.contains(inner)));

function narrow(found: Element[], step: LocatorStep): Element[] {
  if (step.by === "nth") return [found.at(step.index) ?? []].flat();
  if (step.by === "hasText") return found.filter((element) => matching([element], textOf, step.pattern).length > 0);
  const within = [...new Set(found.flatMap(visibleWithin))];
  switch (step.by) {
    case "css":
      return within.filter((element) => element.matches(step.selector));
    case "role": {
      const all = within.filter((element) => roleOf(element) === step.role && !element.closest("[aria-hidden=true]"));
      return step.name ? matching(all, nameOf, step.name) : all;
    }
    case "label":
      return matching(
        within.filter((element) => element.matches("input, textarea, select, [aria-label], [aria-labelledby]")),
        nameOf,
        step.pattern,
      );
    case "placeholder":
      return matching(within, (element) => element.getAttribute("placeholder"), step.pattern);
    case "testId":
      return matching(within, (element) => element.getAttribute("data-testid"), step.pattern);
    case "text":
      return innermost(matching(within, textOf, step.pattern));
    case "item": {
      const shown = narrow(found, { by: "text", pattern: { ...step.pattern, exact: true } });
      return shown.length > 0 ? shown : narrow(found, { ...step, by: "control" });
    }
    case "control": {
      const controls = matching(
        within.filter((element) => CONTROL_ROLES.has(roleOf(element) ?? "")),
        nameOf,
        step.pattern,
      );
      return controls.length > 0 ? controls : narrow(found, { ...step, by: "text" });
    }
  }
}

/** Finds only what is visible. */
export const locate = (steps: LocatorStep[]): Element[] => steps.reduce(narrow, [document.body as Element]);
