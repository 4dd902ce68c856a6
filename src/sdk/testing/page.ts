import type {
  ElementAction,
  ElementState,
  LocatorStep,
  PageState,
  PageStep,
  TextPattern,
} from "../../protocol/headless.ts";
import { host } from "../guest/host.ts";
import { obligations, obliged, withStackOf } from "./current.ts";
import { attributeOf, type Sight } from "./page-matchers.ts";

type Text = string | RegExp;
interface Exactness {
  exact?: boolean;
}

const patternOf = (text: Text, { exact }: Exactness = {}): TextPattern =>
  typeof text === "string" ? { text, exact } : { text: text.source, flags: text.flags };

/** Finds visible elements each time it is used. Text matches exactly, or failing that in part and in any case. */
export class Locator {
  readonly page: Page;
  readonly #steps: LocatorStep[];

  /** @internal */
  constructor(page: Page | undefined, steps: LocatorStep[]) {
    this.page = page ?? (this as Locator as Page);
    this.#steps = steps;
  }

  getByRole(role: string, { name, ...options }: { name?: Text } & Exactness = {}): Locator {
    return this.#then({ by: "role", role, name: name === undefined ? name : patternOf(name, options) });
  }

  getByLabel(text: Text, options?: Exactness): Locator {
    return this.#then({ by: "label", pattern: patternOf(text, options) });
  }

  getByText(text: Text, options?: Exactness): Locator {
    return this.#then({ by: "text", pattern: patternOf(text, options) });
  }

  getByPlaceholder(text: Text, options?: Exactness): Locator {
    return this.#then({ by: "placeholder", pattern: patternOf(text, options) });
  }

  getByTestId(id: string): Locator {
    return this.#then({ by: "testId", pattern: patternOf(id, { exact: true }) });
  }

  locator(selector: string): Locator {
    return this.#then({ by: "css", selector });
  }

  filter({ hasText }: { hasText: Text }): Locator {
    return this.#then({ by: "hasText", pattern: patternOf(hasText) });
  }

  nth = (index: number): Locator => this.#then({ by: "nth", index });
  first = (): Locator => this.nth(0);
  last = (): Locator => this.nth(-1);

  click = (): Promise<void> => this.#act("click");
  dblclick = (): Promise<void> => this.#act("dblclick");
  /** Replaces a field's text. */
  fill = (text: string): Promise<void> => this.#act("fill", text);
  /** Adds to a field's text. */
  type = (text: string): Promise<void> => this.#act("type", text);
  /** Such as `Enter` or `Shift+Enter`. */
  press = (key: string): Promise<void> => this.#act("press", key);
  check = (): Promise<void> => this.#act("check");
  uncheck = (): Promise<void> => this.#act("uncheck");
  /** By value or by text. */
  selectOption = (option: string): Promise<void> => this.#act("select", option);
  /** Submits the form that this element is in. */
  submit = (): Promise<void> => this.#act("submit");

  count = async (): Promise<number> => (await this.look()).elements.length;
  isVisible = async (): Promise<boolean> => (await this.count()) > 0;
  allTextContents = async (): Promise<string[]> => (await this.look()).elements.map(({ text }) => text);
  textContent = async (): Promise<string> => (await this.#only()).text;
  inputValue = async (): Promise<string> => (await this.#only()).value;
  isChecked = async (): Promise<boolean> => (await this.#only()).checked;
  getAttribute = async (name: string): Promise<string | null> => attributeOf(await this.#only(), name) ?? null;

  /** What it finds after the page has had `ms` of its own time. @internal */
  async look(ms = 0): Promise<Sight> {
    if (ms > 0) await this.page.wait(ms);
    const { elements = [], path, title } = await this.page.step({ do: "read", target: this.#steps });
    return { elements, path, title };
  }

  toString(): string {
    const describe = ({ by, ...given }: LocatorStep) =>
      `${by}(${Object.values(given)
        .flatMap((part) => (part === undefined ? [] : JSON.stringify(Object(part).text ?? part)))
        .join(", ")})`;
    return this.#steps.map(describe).join(".") || "the page";
  }

  #then(step: LocatorStep): Locator {
    return new Locator(this.page, [...this.#steps, step]);
  }

  async #only(): Promise<ElementState> {
    const origin = new Error();
    const { elements } = await this.look();
    if (elements.length !== 1 || !elements[0]) throw withStackOf(origin, `${elements.length} elements match ${this}`);
    return elements[0];
  }

  #act(action: ElementAction, value?: string): Promise<void> {
    const origin = new Error();
    const done = this.page.step({ do: action, target: this.#steps, value }).then(({ refusal, outline }) => {
      if (refusal) throw withStackOf(origin, `Cannot ${action} ${this}: ${refusal}. The page shows:\n${outline}`);
    });
    return obliged(done);
  }
}

/** The real client, talking to the real server. An error that it does not handle fails the test. */
export class Page extends Locator {
  /** What a person would have seen outside the page: dialogs, downloads, the clipboard, other sites. */
  readonly events: string[] = [];
  readonly #id: number;
  readonly #errors: string[] = [];
  #path = "";
  #last: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(id: number, opened: PageState, origin: Error) {
    super(undefined, []);
    this.#id = id;
    this.#record(opened);
    obligations.push(() => {
      if (this.#errors.length > 0)
        throw withStackOf(origin, `The page had an uncaught error: ${this.#errors.join("\n")}`);
    });
  }

  /** The path, with its query and hash. */
  url = (): string => this.#path;
  goto = async (path: string): Promise<void> => void (await this.step({ do: "goto", path }));
  /** Lets the page's timers run. It takes no real time. */
  wait = async (ms: number): Promise<void> => void (await this.step({ do: "wait", ms }));
  /** The page as text, as `browse` prints it. */
  outline = async (): Promise<string> => (await this.step({ do: "outline" })).outline ?? "";
  /** The uncaught errors so far. Once taken, they no longer fail the test. */
  takeErrors = (): string[] => this.#errors.splice(0);

  /** @internal */
  step(step: PageStep): Promise<PageState> {
    const origin = new Error();
    const next = this.#last.then(() => host.callHost<PageState>("step", { id: this.#id, step }));
    this.#last = next.catch(() => {});
    return next.then(
      (state) => this.#record(state),
      (error: Error) => Promise.reject(withStackOf(origin, error.message)),
    );
  }

  #record(state: PageState): PageState {
    this.#path = state.path;
    this.events.push(...state.events);
    this.#errors.push(...state.messages.filter(({ stack }) => stack !== undefined).map(({ message }) => message));
    return state;
  }
}
