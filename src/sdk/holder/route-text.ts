// The head tags and the text that the server has put in the trusted page, for those who do not run the frame.
import { BY_DEFAULT, FROM_APP } from "../../protocol/pages.ts";
import { pathOf } from "./config.ts";

const withoutHash = (path: string) => path.replace(/#.*/, "");

const servedPath = withoutHash(pathOf(location.href));
let text = document.getElementById("text");

const isRendered = text !== null;

/** The page's body with a new frame. A screen reader finds the frame as its main part, and not the text under it. */
export function bodyWith(frame: HTMLIFrameElement): HTMLElement[] {
  if (!isRendered) return [frame];
  const main = document.createElement("main");
  main.append(frame);
  return text ? [main, Object.assign(text, { inert: true })] : [main];
}

export function hideText(): void {
  if (text) text.hidden = true;
}

/** A browser shares a page's canonical link, so none may outlast its route. */
export function dropOtherRoute(path: string): void {
  if (!text || withoutHash(path) === servedPath) return;
  for (const element of [text, ...document.head.querySelectorAll(`[${FROM_APP}],[${BY_DEFAULT}]`)]) element.remove();
  text = null;
}
