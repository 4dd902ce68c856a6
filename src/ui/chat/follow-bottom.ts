import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_BOTTOM_PIXELS = 32;

/** Keeps a scroller at its end as its one child grows, but only while the reader is there. */
export function useFollowBottom() {
  const scroller = useRef<HTMLDivElement>(null);
  const following = useSignal(true);

  function jump() {
    following.value = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    let lastTop = 0;
    element.addEventListener("scroll", () => {
      // Growth also moves the end away, so only a move upwards lets go of it.
      if (element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_BOTTOM_PIXELS) following.value = true;
      else if (element.scrollTop < lastTop) following.value = false;
      lastTop = element.scrollTop;
    });
    const observer = new ResizeObserver(() => following.peek() && jump());
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);

  return { scroller, following, jump };
}
