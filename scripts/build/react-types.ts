// React's types, made from Preact's. A package's declarations name many that Preact lacks, and each would silently be `any`.
import ts from "typescript-isolate";

const HTML_ADDITIONS = `
interface Mode { isReact: true }
interface DOMAttributes<Target extends EventTarget> {
  onDoubleClick?: MouseEventHandler<Target> | undefined;
  onDoubleClickCapture?: MouseEventHandler<Target> | undefined;
}
interface HTMLAttributes<RefType extends EventTarget = EventTarget> {
  color?: string | undefined;
  enterKeyHint?: "enter" | "done" | "go" | "next" | "previous" | "search" | "send" | undefined;
  popoverTarget?: string | undefined;
  popoverTargetAction?: "hide" | "show" | "toggle" | undefined;
  spellCheck?: boolean | undefined;
  suppressContentEditableWarning?: boolean | undefined;
  suppressHydrationWarning?: boolean | undefined;
}`;

const EVENTS = "Animation Clipboard Composition Drag Focus Keyboard Mouse Pointer Touch Transition UI Wheel".split(" ");

/** Each takes the place of what `preact/compat` declares under its name. */
const REACT = `
${EVENTS.map(
  (name) => `
export type ${name}Event<T = Element, _ = unknown> = JSXInternal.Targeted${name}Event<T & EventTarget>;
export type ${name}EventHandler<T = Element> = EventHandler<${name}Event<T>>;`,
).join("")}
export type SyntheticEvent<T = Element, E = Event> = JSXInternal.TargetedEvent<T & EventTarget, E & Event>;
export type BaseSyntheticEvent<_ = object, C = any, T = any> = Omit<Event, "currentTarget" | "target"> & { currentTarget: C; target: T };
export type FormEvent<T = Element> = SyntheticEvent<T>;
export type InvalidEvent<T = Element> = SyntheticEvent<T>;
export type SubmitEvent<T = Element> = SyntheticEvent<T, globalThis.SubmitEvent>;
export type ChangeEvent<T = Element, Target = T> = SyntheticEvent<T> & { readonly target: Target };
export type EventHandler<E> = { bivarianceHack(event: E): void }["bivarianceHack"];
export type ReactEventHandler<T = Element> = EventHandler<SyntheticEvent<T>>;
export type FormEventHandler<T = Element> = EventHandler<FormEvent<T>>;
export type SubmitEventHandler<T = Element> = EventHandler<SubmitEvent<T>>;
export type ChangeEventHandler<T = Element, Target = T> = EventHandler<ChangeEvent<T, Target>>;
export type Touch = globalThis.Touch;

export interface DOMAttributes<T> extends JSXInternal.DOMAttributes<T & EventTarget> {}
export import AriaRole = JSXInternal.AriaRole;
export import Attributes = preact.Attributes;
export import ClassAttributes = preact.ClassAttributes;
export import Provider = preact.Provider;
export import RefCallback = preact.RefCallback;
export type ProviderProps<T> = { value: T; children?: ReactNode };
export type DependencyList = readonly unknown[];
export type ActionDispatch<Values extends unknown[]> = (...values: Values) => void;
export type LegacyRef<T> = Ref<T>;

export type ReactElement<P = any, _ = unknown> = preact.VNode<P>;
export type FunctionComponentElement<P> = preact.VNode<P>;
export type DetailedReactHTMLElement<P, _> = preact.VNode<P>;
export type ReactPortal = preact.VNode<any>;
export type JSXElementConstructor<P> = ComponentType<P>;
export type ExoticComponent<P = {}> = FunctionComponent<P>;
export type NamedExoticComponent<P = {}> = FunctionComponent<P>;
export type LazyExoticComponent<C> = C;
${/* As a union of all tags, it has the checker list every attribute of each, for each use of a prop such as `as`. */ ""}
export type ElementType<P = any, _ = unknown> = (string & {}) | ComponentType<P>;
export type ComponentProps<C> = C extends ComponentType<infer P> ? P : C extends string ? Tags[C] : {};
${/* Where C is still unknown, this is one type, and not a union of all. */ ""}
type Tags = JSX.IntrinsicElements & Record<string, {}>;
export type PropsWithoutRef<P> = P extends unknown ? ("ref" extends keyof P ? Omit<P, "ref"> : P) : P;
export type CustomComponentPropsWithRef<C> = ComponentPropsWithRef<C & ElementType>;
export type ComponentRef<C extends ElementType> = ComponentPropsWithRef<C> extends { ref?: Ref<infer Instance> } ? Instance : never;
export type ElementRef<C extends ElementType> = ComponentRef<C>;

export function isValidElement<P = any>(element: unknown): element is preact.VNode<P>;
export function useSyncExternalStore<T>(subscribe: (flush: () => void) => () => void, get: () => T, getOnServer?: () => T): T;`;

/** React had it until 19. */
const GLOBAL_JSX = `declare global { namespace JSX {
interface Element extends JSXInternal.Element {}
interface IntrinsicElements extends JSXInternal.IntrinsicElements {}
} }`;

const parsed = (text: string) => ts.createSourceFile("index.d.ts", text, ts.ScriptTarget.Latest, true);
const nameOf = (statement: ts.Statement) => ts.getNameOfDeclaration(statement as ts.DeclarationStatement)?.getText();

function reactOf(compat: string): string {
  const { statements } = parsed(compat);
  const body = statements.find(ts.isModuleDeclaration)?.body;
  if (!body || !ts.isModuleBlock(body)) throw new Error("preact/compat no longer declares a namespace");
  const own = new Set(parsed(REACT).statements.map(nameOf));
  const kept = body.statements.filter((statement) => !own.has(nameOf(statement)));
  return [
    ...statements.filter((statement) => !ts.isModuleDeclaration(statement)).map((statement) => statement.getText()),
    `declare namespace React {\n${kept.map((statement) => statement.getText()).join("\n")}${REACT}}`,
    GLOBAL_JSX,
    `declare module "../../src/dom" {${HTML_ADDITIONS}}`,
    `declare module "../../src/jsx" { namespace JSXInternal {${HTML_ADDITIONS}} }`,
  ].join("\n");
}

/** `Mode` is empty unless React's types are in the program, and until then each of these means what it did. */
const BY_MODE: [RegExp, string][] = [
  [
    /export type Signalish<T> = T \| SignalLike<T>;/g,
    `export interface Mode {}
type ByMode<InReact, InPreact> = keyof Mode extends never ? InPreact : InReact;
type FieldHandler<T extends EventTarget, E extends Event> = EventHandler<TargetedEvent<T, E> & ByMode<{ readonly target: T }, unknown>>;
export type Signalish<T> = T | ByMode<never, SignalLike<T>>;`,
  ],
  [/(?<=export type AriaRole = WAIAriaRole \| DPubAriaRole);/g, " | ByMode<string & {}, never>;"],
  [/(?<=readonly currentTarget: Target;\s*\});/g, " & ByMode<{ readonly nativeEvent: TypedEvent }, unknown>;"],
  [
    /onChange\?: GenericEventHandler<T> \| undefined;/g,
    `onChange?: ByMode<FieldHandler<T, Event>, GenericEventHandler<T>> | undefined;
onInput?: ByMode<FieldHandler<T, InputEvent>, InputEventHandler<T>> | undefined;`,
  ],
];
const ANY_TAG: [RegExp, string] = [/export type ElementType<P = any> =/g, "$& ByMode<string & {}, never> | "];

/** So that a button's ref may be given to a component that can be any element. */
const LOOSE_REF: [RegExp, string] = [
  /(?<=export type RefCallback<T> = )(\(instance: T \| null\)) => (.*);/g,
  '{ bivarianceHack$1: $2 }["bivarianceHack"];',
];

function edited(text: string, edits: [RegExp, string][]): string {
  return edits.reduce((before, [pattern, replacement]) => {
    const after = before.replace(pattern, replacement);
    if (after === before) throw new Error(`Preact's declarations no longer have ${pattern}`);
    return after;
  }, text);
}

/** Takes Preact's declarations by their paths, and gives those that are new or changed. */
export const reactTypesOf = (preact: Record<string, string>): Record<string, string> => ({
  "preact/src/index.d.ts": edited(preact["preact/src/index.d.ts"] ?? "", [LOOSE_REF]),
  "preact/src/dom.d.ts": edited(preact["preact/src/dom.d.ts"] ?? "", BY_MODE),
  "preact/src/jsx.d.ts": edited(preact["preact/src/jsx.d.ts"] ?? "", [...BY_MODE, ANY_TAG]),
  "preact/compat/src/react.d.ts": reactOf(preact["preact/compat/src/index.d.ts"] ?? ""),
});
