import type { LogLevel } from "../../protocol/app.ts";
import type { PreviewCommand, PreviewNotice } from "../../protocol/preview-messages.ts";
import { base, isEmbedded, isPreview } from "./config.ts";

const MAX_LOG_ENTRIES_PER_MINUTE = 200;
let logged = 0;
setInterval(() => {
  logged = 0;
}, 60_000);

export function notify(notice: PreviewNotice): void {
  if (isEmbedded) window.parent.postMessage(notice, location.origin);
}

export function onCommand(listener: (command: PreviewCommand) => void): void {
  addEventListener("message", ({ source, origin, data }) => {
    if (isEmbedded && source === window.parent && origin === location.origin) listener(data);
  });
}

/** Adds to a Preview's log. A live app's visitors send nothing. */
export function log(level: LogLevel, message: string, failure?: true): void {
  if (!isPreview || ++logged > MAX_LOG_ENTRIES_PER_MINUTE) return;
  const body = JSON.stringify({ level, message: message.slice(0, 4000), failure });
  fetch(`${base}__lakebed/log`, { method: "POST", body }).catch(() => {});
}

/** The first place in a browser's stack that is in the project's files. Lines are the source's, and columns may not be. */
const placeIn = (stack = ""): string =>
  decodeURI(/capsule\/(?!node_modules\/)(\S+?\.\w+:\d+):\d+/.exec(stack)?.[1] ?? "");

export const withPlace = ({ message, stack }: { message: string; stack?: string }): string =>
  [placeIn(stack), message].filter(Boolean).join(": ");
