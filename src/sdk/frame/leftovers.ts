// Tells whether an app has left anything behind in its frame, such as a timer or a listener that it never removed.
import { withModuleNames } from "./stacks.ts";

/** What is still there, by who made it. */
type Held = Record<"app" | "package", Set<unknown>>;

/** Whose module is the nearest on the stack. The SDK cleans up after itself. */
function caller(): keyof Held | undefined {
  const stack = withModuleNames(new Error().stack ?? "");
  const nearest = /[(@ ](capsule\/node_modules|capsule\/client(?=:)|capsule|lakebed|preact)\b/.exec(stack)?.[1];
  return nearest === "capsule" ? "app" : nearest === "capsule/node_modules" ? "package" : undefined;
}

const newHeld = (): Held => ({ app: new Set(), package: new Set() });

type Start = (callback: unknown, ...rest: unknown[]) => number;

function watchTimers(start: string, stop: string, repeats: boolean): Held {
  const pending = newHeld();
  const forget = (id: number) => pending.app.delete(id) || pending.package.delete(id);
  const [begin, end]: [Start, (id: number) => void] = [Reflect.get(window, start), Reflect.get(window, stop)];
  const watched: Start = (callback, ...rest) => {
    const owner = caller();
    if (typeof callback !== "function" || !owner) return begin(callback, ...rest);
    const id = begin(
      (...args: unknown[]) => {
        if (!repeats) forget(id);
        callback(...args);
      },
      ...rest,
    );
    pending[owner].add(id);
    return id;
  };
  Reflect.set(window, start, watched);
  Reflect.set(window, stop, (id: number) => {
    forget(id);
    end(id);
  });
  return pending;
}

function watchListeners(): Held {
  const listening = newHeld();
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (this: EventTarget, type, listener, options) {
    const goesWithApp = this instanceof Element && !this.contains(document.body);
    const owner = goesWithApp ? undefined : caller();
    if (owner) listening[owner].add(listener);
    addEventListener.call(this, type, listener, options);
  };
  EventTarget.prototype.removeEventListener = function (this: EventTarget, type, listener, options) {
    listening.app.delete(listener);
    listening.package.delete(listener);
    removeEventListener.call(this, type, listener, options);
  };
  return listening;
}

/** The nodes that packages put around the app, such as their style sheets. */
function watchPackagesNodes(): WeakSet<object> {
  const added = new WeakSet<object>();
  for (const parent of [document.head, document.body])
    for (const method of ["append", "appendChild", "insertBefore", "prepend"]) {
      const add = Reflect.get(parent, method);
      Reflect.set(parent, method, (...nodes: unknown[]) => {
        if (nodes[0] instanceof Node && caller() === "package") added.add(nodes[0]);
        return Reflect.apply(add, parent, nodes);
      });
    }
  return added;
}

const HANDLERS = Object.keys(Document.prototype).filter((name) => name.startsWith("on"));

const globals = () => Object.keys(window).filter((name) => !name.startsWith("on") || Reflect.get(window, name));

/** A style or a class that was set and taken back leaves an empty attribute. */
const pageAttributes = () =>
  JSON.stringify(
    [document.documentElement, document.body].map(({ attributes }) =>
      [...attributes].flatMap(({ name, value }) => (!value && /^(?:style|class)$/.test(name) ? [] : [name, value])),
    ),
  );

/**
 * Call it before the app loads, and its result once the app is unmounted. `ownCode` gives the app's code, where it has
 * packages. Those are not run again, so what they set up once may stay, as long as it does not grow from build to build.
 */
export function watchLeftovers(ownCode?: () => string): () => boolean {
  const timeouts = watchTimers("setTimeout", "clearTimeout", false);
  const lasting = [
    watchTimers("setInterval", "clearInterval", true),
    watchTimers("requestAnimationFrame", "cancelAnimationFrame", false),
    watchListeners(),
  ];
  const packagesNodes = ownCode ? watchPackagesNodes() : new WeakSet();
  const ofPackages = () =>
    [...document.head.children, ...document.body.children].filter((node) => packagesNodes.has(node));
  /** `on…` handlers, and the document around the app. */
  function surroundings(): string {
    const excused = ofPackages();
    return JSON.stringify([
      [document, document.documentElement, document.body].map((node) =>
        HANDLERS.filter((name) => Reflect.get(node, name)),
      ),
      document.title,
      [...document.querySelectorAll(":not(script, link[rel=modulepreload])")].filter(
        (element) => !excused.some((node) => node.contains(element)),
      ).length,
    ]);
  }
  const before = { surroundings: surroundings(), globals: new Set(globals()), attributes: pageAttributes() };
  let mostOfPackages: number | undefined;

  return () => {
    // Nothing shows who set a global or an attribute, so the app is to blame where its code could have.
    const code = ownCode?.();
    const mayHave = (pattern: RegExp) => code === undefined || pattern.test(code);
    const mayHaveSet = (name: string) =>
      mayHave(
        new RegExp(`[."'\`]${name.replace(/\W/g, "\\$&")}(?![\\w$])|Object\\.\\w+\\((?:window|globalThis|self)\\b`),
      );
    const held = lasting.reduce((sum, each) => sum + each.package.size, ofPackages().length);
    mostOfPackages ??= held;
    return (
      [timeouts, ...lasting].some(({ app }) => app.size > 0) ||
      held > mostOfPackages ||
      surroundings() !== before.surroundings ||
      globals().some((name) => !before.globals.has(name) && mayHaveSet(name)) ||
      (pageAttributes() !== before.attributes &&
        mayHave(/\bdocumentElement\b|\bdocument\.body\.|["'`](?:html|body|:root)["'`]/))
    );
  };
}
