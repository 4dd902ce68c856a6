import type Compat from "preact/compat";

/** The package react-is, which would otherwise look for React's own marks on Preact's elements. */
export function reactIsOn({ Fragment, Suspense, isValidElement }: typeof Compat): object {
  const ForwardRef = Symbol.for("react.forward_ref");
  const typeOf = (value: unknown) => (isValidElement(value) ? Object(value).type : undefined);
  return {
    ...{ ForwardRef, Fragment, Suspense, Memo: Symbol.for("react.memo") },
    isElement: isValidElement,
    isFragment: (value: unknown) => typeOf(value) === Fragment,
    isSuspense: (value: unknown) => typeOf(value) === Suspense,
    isForwardRef: (value: unknown) => typeOf(value)?.$$typeof === ForwardRef,
    isContextConsumer: (value: unknown) => Boolean(typeOf(value)?.contextType) && !typeOf(value).prototype?.render,
    isMemo: () => false,
    isPortal: (value: unknown) => Boolean(Object(value).containerInfo),
    isValidElementType: (type: unknown) => typeof type === "string" || typeof type === "function",
    typeOf: (value: unknown) => typeOf(value) && (typeOf(value) === Fragment ? Fragment : Object(value).$$typeof),
  };
}
