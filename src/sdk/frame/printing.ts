import { tell } from "./holder.ts";

/** On paper the frame is as tall as its content, and what fills the screen must not grow with it. */
const screenSized = (px: number) =>
  `@media print{.h-screen,.h-dvh,.h-svh{height:${px}px}.min-h-screen,.min-h-dvh,.min-h-svh{min-height:${px}px}}`;

/** Has the whole app printed, and not one screen of it. */
export function installPrinting(): void {
  // The frame's own printing breaks pages best. The browser's menu prints the trusted page, which needs the size.
  addEventListener("keydown", (event) => {
    const isPrint = event.key === "p" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
    if (!isPrint || event.defaultPrevented) return;
    event.preventDefault();
    print();
  });

  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [sheet];
  let [isPrinting, last] = [false, ""];
  addEventListener("beforeprint", () => {
    isPrinting = true;
  });
  addEventListener("afterprint", () => {
    isPrinting = false;
  });
  function measure(): void {
    const size = { width: innerWidth, height: document.documentElement.scrollHeight };
    if (isPrinting || JSON.stringify([size, innerHeight]) === last) return;
    last = JSON.stringify([size, innerHeight]);
    sheet.replaceSync(screenSized(innerHeight));
    tell({ type: "size", ...size });
  }
  new ResizeObserver(measure).observe(document.body);
  // Content can overflow a body of fixed height, and then nothing is resized.
  addEventListener("scroll", measure, { passive: true });
  addEventListener("resize", measure);
}
