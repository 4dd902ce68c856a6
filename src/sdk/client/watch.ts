import { useLayoutEffect, useReducer } from "preact/hooks";

/** Something whose changes rerender the components that use it. */
export class Watchable {
  readonly listeners = new Set<() => void>();
  version = 0;

  changed(): void {
    this.version++;
    for (const listener of [...this.listeners]) listener();
  }
}

export function useRerender(): () => void {
  return useReducer<number, void>((count) => count + 1, 0)[1];
}

export function useWatch(source: Watchable): void {
  const rerender = useRerender();
  const { version } = source;
  useLayoutEffect(() => {
    source.listeners.add(rerender);
    if (source.version !== version) rerender();
    return () => void source.listeners.delete(rerender);
  }, [source]);
}
