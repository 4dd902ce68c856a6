// React, as packages expect it, made of Preact.
import type { ComponentChildren, Context, Options, VNode } from "preact";
import type Compat from "preact/compat";

type Work = () => void;
type AnyFunction = (...values: unknown[]) => unknown;

const FRAME_TIMEOUT_MS = 35;

function afterPaint(work: Work): void {
  const done = () => {
    clearTimeout(timer);
    globalThis.cancelAnimationFrame?.(frame);
    setTimeout(work);
  };
  const timer = setTimeout(done, FRAME_TIMEOUT_MS);
  const frame = globalThis.requestAnimationFrame?.(done);
}

/**
 * React runs every waiting effect, children first, before it renders again. Preact runs only those of each component as it
 * reaches it, so a parent's would come first. `__b` is the hook that Preact calls before it diffs a node.
 */
function behaveAsReact(options: Options & { __b?: (node: VNode) => void }): void {
  const { __b: beforeDiff, diffed, requestAnimationFrame: schedule = afterPaint } = options;
  let depth = 0;
  let runEffects: Work | undefined;
  options.requestAnimationFrame = (work) => {
    runEffects = work;
    schedule(() => {
      depth = 1;
      try {
        work();
      } finally {
        depth = 0;
      }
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
      Object.assign(node.props, { ref: node.ref });
      node.ref = null;
    }
    beforeDiff?.(node);
  };
}

/** Adds what React 19 has and preact/compat lacks. */
export function reactOn(compat: typeof Compat, options: Options): object {
  const { Fragment, useCallback, useContext, useRef, useState } = compat;
  behaveAsReact(options);

  const outcomes = new WeakMap<object, { value?: unknown; error?: unknown }>();
  function use(source: Context<unknown> | Promise<unknown>): unknown {
    if (!("then" in source)) return useContext(source);
    const settle = (key: string) => (value: unknown) => void outcomes.set(source, { [key]: value });
    const outcome = outcomes.get(source) ?? { error: source.then(settle("value"), settle("error")) };
    outcomes.set(source, outcome);
    if ("error" in outcome) throw outcome.error;
    return outcome.value;
  }

  function useEffectEvent(handler: AnyFunction): AnyFunction {
    const latest = useRef(handler);
    latest.current = handler;
    return useCallback((...values) => latest.current(...values), []);
  }

  function useOptimistic(
    state: unknown,
    reduce: AnyFunction = (old, next) => (typeof next === "function" ? next(old) : next),
  ) {
    const [guess, setGuess] = useState<{ state: unknown; value: unknown }>();
    const shown = (known: typeof guess) => (known && Object.is(known.state, state) ? known.value : state);
    return [shown(guess), (action: unknown) => setGuess((known) => ({ state, value: reduce(shown(known), action) }))];
  }

  function useActionState(action: AnyFunction, first: unknown) {
    const [state, setState] = useState(first);
    const [pending, setPending] = useState(0);
    const last = useRef(Promise.resolve(first));
    const dispatch = useEffectEvent((payload) => {
      setPending((count) => count + 1);
      last.current = last.current.then((old) => action(old, payload));
      last.current.then((next) => setState(() => next)).finally(() => setPending((count) => count - 1));
    });
    return [state, dispatch, pending > 0];
  }

  const ignore = () => {};
  return {
    ...{ use, useEffectEvent, useOptimistic, useActionState },
    useFormStatus: () => ({ pending: false, data: null, method: null, action: null }),
    cache: (work: unknown) => work,
    Profiler: Fragment,
    Activity: ({ mode, children }: { mode?: string; children?: ComponentChildren }) =>
      mode === "hidden" ? null : children,
    ...{ preconnect: ignore, prefetchDNS: ignore, preinit: ignore, preload: ignore },
    ...compat,
  };
}
