import type { ElementState } from "../../protocol/headless.ts";
type Text = string | RegExp;
/** What a locator finds now, or for a page its body. */
export interface Sight {
    elements: ElementState[];
    path: string;
    title: string;
}
/** These are awaited, and give the page three seconds of its own time to pass. */
export declare const PAGE_MATCHERS: {
    toBeVisible: ({ elements }: Sight) => boolean;
    toBeHidden: ({ elements }: Sight) => boolean;
    toHaveCount: ({ elements }: Sight, count: number) => boolean;
    toHaveText: (sight: Sight, expected: Text | Text[]) => boolean;
    toContainText: (sight: Sight, expected: Text | Text[]) => boolean;
    toHaveValue: (sight: Sight, expected: Text) => boolean;
    toHaveAttribute(sight: Sight, name: string, expected?: Text): boolean;
    toBeChecked: (sight: Sight) => boolean;
    toBeDisabled: (sight: Sight) => boolean;
    toBeEnabled: (sight: Sight) => boolean;
    /** The path, with its query and hash. */
    toHaveURL: ({ path }: Sight, expected: Text) => boolean;
    toHaveTitle: ({ title }: Sight, expected: Text) => boolean;
};
/** These are about one element, so neither they nor their opposites hold when there is none. */
export declare const NEED_ONE_ELEMENT: string[];
export {};
