import type { LocatorStep, PageState, PageStep } from "../../protocol/headless.ts";
import type { Sight } from "./page-matchers.ts";
type Text = string | RegExp;
interface Exactness {
    exact?: boolean;
}
/** Finds visible elements each time it is used. Text matches exactly, or failing that in part and in any case. */
export declare class Locator {
    #private;
    readonly page: Page;
    constructor(page: Page | undefined, steps: LocatorStep[]);
    getByRole(role: string, { name, ...options }?: {
        name?: Text;
    } & Exactness): Locator;
    getByLabel(text: Text, options?: Exactness): Locator;
    getByText(text: Text, options?: Exactness): Locator;
    getByPlaceholder(text: Text, options?: Exactness): Locator;
    getByTestId(id: string): Locator;
    locator(selector: string): Locator;
    filter({ hasText }: {
        hasText: Text;
    }): Locator;
    nth: (index: number) => Locator;
    first: () => Locator;
    last: () => Locator;
    click: () => Promise<void>;
    dblclick: () => Promise<void>;
    /** Replaces a field's text. */
    fill: (text: string) => Promise<void>;
    /** Adds to a field's text. */
    type: (text: string) => Promise<void>;
    /** Such as `Enter` or `Shift+Enter`. */
    press: (key: string) => Promise<void>;
    check: () => Promise<void>;
    uncheck: () => Promise<void>;
    /** By value or by text. */
    selectOption: (option: string) => Promise<void>;
    /** Submits the form that this element is in. */
    submit: () => Promise<void>;
    count: () => Promise<number>;
    isVisible: () => Promise<boolean>;
    allTextContents: () => Promise<string[]>;
    textContent: () => Promise<string>;
    inputValue: () => Promise<string>;
    isChecked: () => Promise<boolean>;
    getAttribute: (name: string) => Promise<string | null>;
    /** What it finds after the page has had `ms` of its own time. */
    look(ms?: number): Promise<Sight>;
    toString(): string;
}
/** The real client, talking to the real server. An error that it does not handle fails the test. */
export declare class Page extends Locator {
    #private;
    /** What a person would have seen outside the page: dialogs, downloads, the clipboard, other sites. */
    readonly events: string[];
    constructor(id: number, opened: PageState, origin: Error);
    /** The path, with its query and hash. */
    url: () => string;
    goto: (path: string) => Promise<void>;
    /** Lets the page's timers run. It takes no real time. */
    wait: (ms: number) => Promise<void>;
    /** The page as text, as `browse` prints it. */
    outline: () => Promise<string>;
    /** The uncaught errors so far. Once taken, they no longer fail the test. */
    takeErrors: () => string[];
    step(step: PageStep): Promise<PageState>;
}
export {};
