import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** More takes the name of a tab that is opened from it, with this much for its arrow. */
const ARROW_PIXELS = 16;

/** More gets the room of the widest tab that it holds, so that opening one of those moves no other. */
function countFitting(widths: number[], room: number): number {
  const needed = (count: number) =>
    widths.slice(0, count).reduce((sum, width) => sum + width, 0) +
    (count < widths.length ? Math.max(...widths.slice(count)) + ARROW_PIXELS : 0);
  let count = widths.length;
  while (count > 1 && needed(count) > room) count--;
  return count;
}

/** How many tabs fit beside More. `ruler` is an unseen row as wide as the bar, with a copy of every tab. */
export function useFittingTabs() {
  const ruler = useRef<HTMLDivElement>(null);
  const [count, setCount] = useState(Number.POSITIVE_INFINITY);
  useLayoutEffect(() => {
    const row = ruler.current;
    if (!row) return;
    const copies = [...row.children];
    const widthOf = (element: Element) => element.getBoundingClientRect().width;
    const measure = () => setCount(countFitting(copies.map(widthOf), widthOf(row)));
    measure();
    // The copies change their size when a font arrives.
    const observer = new ResizeObserver(measure);
    for (const element of [row, ...copies]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ruler, count };
}
