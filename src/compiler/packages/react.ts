// What a package gets for React's modules, as CommonJS, so that a name which Preact lacks is undefined and no link error.

const REACT = `
const compat = require("preact/compat");
const { options } = require("preact");
const { Fragment, useCallback, useContext, useRef, useState } = compat;

// React runs every waiting effect, children first, before it renders again. Preact runs only those of each component as it
// reaches it, so a parent's would come first. \`__b\` is the hook that Preact calls before it diffs a node.
const { __b: beforeDiff, diffed, requestAnimationFrame: schedule = afterPaint } = options;
let depth = 0;
let runEffects;
function afterPaint(work) {
  const done = () => { clearTimeout(timer); globalThis.cancelAnimationFrame?.(frame); setTimeout(work); };
  const timer = setTimeout(done, 35);
  const frame = globalThis.requestAnimationFrame?.(done);
}
options.requestAnimationFrame = (work) => {
  runEffects = work;
  schedule(() => {
    depth = 1;
    try { work(); } finally { depth = 0; }
  });
};
options.diffed = (node) => {
  depth = Math.max(0, depth - 1);
  diffed?.(node);
};
options.__b = (node) => {
  if (depth++ === 0) runEffects?.();
  // Since React 19, a function component gets its ref as a prop.
  if (node.ref && typeof node.type === "function" && !node.type.prototype?.render) {
    node.props.ref = node.ref;
    node.ref = null;
  }
  beforeDiff?.(node);
};

const outcomes = new WeakMap();
function use(source) {
  if (typeof source.then !== "function") return useContext(source);
  if (!outcomes.has(source)) {
    const settle = (key) => (value) => void outcomes.set(source, { [key]: value });
    outcomes.set(source, { error: source.then(settle("value"), settle("error")) });
  }
  const outcome = outcomes.get(source);
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}
function useEffectEvent(handler) {
  const latest = useRef();
  latest.current = handler;
  return useCallback((...values) => latest.current(...values), []);
}
function useOptimistic(state, reduce = (old, next) => (typeof next === "function" ? next(old) : next)) {
  const [guess, setGuess] = useState();
  const valueOf = (known) => (known && Object.is(known.state, state) ? known.value : state);
  return [valueOf(guess), (action) => setGuess((known) => ({ state, value: reduce(valueOf(known), action) }))];
}
function useActionState(action, first) {
  const [state, setState] = useState(first);
  const [pending, setPending] = useState(0);
  const last = useRef(first);
  const dispatch = useEffectEvent((payload) => {
    setPending((count) => count + 1);
    last.current = Promise.resolve(last.current).then((old) => action(old, payload));
    last.current.then((next) => setState(() => next)).finally(() => setPending((count) => count - 1));
  });
  return [state, dispatch, pending > 0];
}
const ignore = () => {};
module.exports = {
  use, useEffectEvent, useOptimistic, useActionState,
  useFormStatus: () => ({ pending: false, data: null, method: null, action: null }),
  cache: (work) => work,
  Profiler: Fragment,
  Activity: ({ mode, children }) => (mode === "hidden" ? null : children),
  preconnect: ignore, prefetchDNS: ignore, preinit: ignore, preload: ignore,
  ...compat.default,
};`;

const JSX = `require("react"); module.exports = { ...require("preact/jsx-runtime") };`;

const CLIENT = `require("react"); module.exports = { ...require("preact/compat/client").default };`;

const SERVER = `
exports.renderToString = exports.renderToStaticMarkup = () => {
  throw new Error("A package called react-dom/server, which a capsule does not have");
};`;

const COMPILER = `
const { useState } = require("react");
exports.c = (size) => useState(() => Array(size).fill(Symbol.for("react.memo_cache_sentinel")))[0];`;

const IS = `
const { Fragment, Suspense, isValidElement } = require("react");
const has = (type) => (value) => isValidElement(value) && value.type === type;
const ForwardRef = Symbol.for("react.forward_ref");
module.exports = {
  ForwardRef, Fragment, Suspense, Memo: Symbol.for("react.memo"),
  isElement: isValidElement,
  isFragment: has(Fragment),
  isSuspense: has(Suspense),
  isForwardRef: (value) => isValidElement(value) && value.type.$$typeof === ForwardRef,
  isContextConsumer: (value) => isValidElement(value) && Boolean(value.type.contextType) && !value.type.prototype?.render,
  isMemo: () => false,
  isPortal: (value) => Boolean(value?.containerInfo),
  isValidElementType: (type) => typeof type === "string" || typeof type === "function",
  typeOf: (value) => (!isValidElement(value) ? undefined : value.type === Fragment ? Fragment : value.$$typeof),
};`;

const STAND_INS: [specifiers: RegExp, name: string, code: string][] = [
  [/^(?:react|react-dom|use-sync-external-store(?:\/shim)?)(?:\/index(?:\.js)?)?$/, "react", REACT],
  [/^react\/jsx-(?:dev-)?runtime(?:\.js)?$/, "react/jsx-runtime", JSX],
  [/^react-dom\/client(?:\.js)?$/, "react-dom/client", CLIENT],
  [/^react-dom\/server(?:\.\w+)*$/, "react-dom/server", SERVER],
  [/^react\/compiler-runtime$/, "react/compiler-runtime", COMPILER],
  [/^react-is$/, "react-is", IS],
];

export function reactModuleOf(specifier: string): { name: string; code: string } | undefined {
  const [, name, code] = STAND_INS.find(([specifiers]) => specifiers.test(specifier)) ?? [];
  return name && code ? { name, code } : undefined;
}
