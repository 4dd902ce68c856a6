import { loggedText, stackAmong } from "../../lib/logged-errors.ts";
import { errorData } from "../../protocol/guest.ts";
import { tell } from "./holder.ts";
import { withModuleNames } from "./stacks.ts";

export function report(error: unknown): void {
  const { message, stack } = errorData(error);
  tell({ type: "error", message: withModuleNames(message), stack: stack && withModuleNames(stack) });
}

/** Passes the app's errors, console and title to the trusted page. */
export function installReports(): void {
  addEventListener("error", (event) => report(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => report(event.reason));
  for (const [method, level] of [
    ["log", "info"],
    ["info", "info"],
    ["warn", "warn"],
    ["error", "error"],
  ] as const) {
    const write = console[method];
    console[method] = (...values) => {
      write(...values);
      const stack = stackAmong(values);
      const message = withModuleNames(values.map(loggedText).join(" "));
      tell({ type: "log", level, message, stack: stack && withModuleNames(stack) });
    };
  }
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.defaultPrevented) tell({ type: "rebuild" });
  });
  const titles = new MutationObserver(() => tell({ type: "title", title: document.title }));
  titles.observe(document.head, { subtree: true, childList: true, characterData: true });
}
