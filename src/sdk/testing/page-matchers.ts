import type { ElementState } from "../../protocol/headless.ts";
import { matchesText } from "./verdicts.ts";

type Text = string | RegExp;

/** What a locator finds now, or for a page its body. */
export interface Sight {
  elements: ElementState[];
  path: string;
  title: string;
}

const isText = (actual: string, expected: Text) =>
  typeof expected === "string" ? actual === expected : matchesText(actual, expected);

/** A list is held against every match in order, and one text against the only match. */
function texts({ elements }: Sight, expected: Text | Text[], test: typeof isText): boolean {
  const all = [expected].flat();
  return elements.length === all.length && all.every((text, index) => test(elements[index]?.text ?? "", text));
}

const only = ({ elements }: Sight) => (elements.length === 1 ? elements[0] : undefined);

/** HTML ignores the case of an attribute's name, and SVG does not. */
export const attributeOf = (element: ElementState | undefined, name: string): string | undefined =>
  element?.attributes[name] ?? element?.attributes[name.toLowerCase()];

/** These are awaited, and give the page three seconds of its own time to pass. */
export const PAGE_MATCHERS = {
  toBeVisible: ({ elements }: Sight) => elements.length > 0,
  toBeHidden: ({ elements }: Sight) => elements.length === 0,
  toHaveCount: ({ elements }: Sight, count: number) => elements.length === count,
  toHaveText: (sight: Sight, expected: Text | Text[]) => texts(sight, expected, isText),
  toContainText: (sight: Sight, expected: Text | Text[]) => texts(sight, expected, matchesText),
  toHaveValue: (sight: Sight, expected: Text) =>
    only(sight) !== undefined && isText(only(sight)?.value ?? "", expected),
  toHaveAttribute(sight: Sight, name: string, expected?: Text) {
    const found = attributeOf(only(sight), name);
    return found !== undefined && (expected === undefined || isText(found, expected));
  },
  toBeChecked: (sight: Sight) => only(sight)?.checked === true,
  toBeDisabled: (sight: Sight) => only(sight)?.disabled === true,
  toBeEnabled: (sight: Sight) => only(sight)?.disabled === false,
  /** The path, with its query and hash. */
  toHaveURL: ({ path }: Sight, expected: Text) => isText(path, expected),
  toHaveTitle: ({ title }: Sight, expected: Text) => isText(title, expected),
};

/** These are about one element, so neither they nor their opposites hold when there is none. */
export const NEED_ONE_ELEMENT = ["toHaveValue", "toHaveAttribute", "toBeChecked", "toBeDisabled", "toBeEnabled"];
