// The one line that the host shows over an app. Its styles are its own, so that the app's leave it alone.

export interface Notice {
  text: string;
  action?: { label: string; run(): void };
}

/** The first of these that has a notice is shown. */
const TOPICS = ["problem", "connection", "update"] as const;

const BAR = `all:initial;position:fixed;z-index:2147483647;inset:auto 1rem 1rem;width:fit-content;margin:auto;display:flex;
gap:.75rem;align-items:center;padding:.6rem 1rem;border-radius:.6rem;background:#1c1917;color:#fff;
font:14px/1.4 system-ui,sans-serif;box-shadow:0 0 0 1px #fff4,0 .25rem 1rem #0005`;
const BUTTON =
  "all:revert;flex:none;padding:.3rem .7rem;border:0;border-radius:.4rem;background:#fff;color:#1c1917;font:inherit;cursor:pointer";

const notices = new Map<(typeof TOPICS)[number], Notice | undefined>();
let shown: { bar: HTMLElement; text: string } | undefined;

export function setNotice(topic: (typeof TOPICS)[number], given: Notice | undefined): void {
  notices.set(topic, given);
  const notice = TOPICS.map((name) => notices.get(name)).find(Boolean);
  if (notice?.text === shown?.text) return;
  shown?.bar.remove();
  shown = undefined;
  if (!notice) return;
  const bar = Object.assign(document.createElement("div"), { role: "status", ariaLive: "polite" });
  bar.style.cssText = BAR;
  shown = { bar, text: notice.text };
  document.body.append(bar);
  bar.append(notice.text);
  if (!notice.action) return;
  const button = Object.assign(document.createElement("button"), { textContent: notice.action.label });
  button.style.cssText = BUTTON;
  button.onclick = notice.action.run;
  bar.append(button);
}

export const showProblem = (text: string): void =>
  setNotice("problem", { text, action: { label: "Dismiss", run: () => setNotice("problem", undefined) } });
