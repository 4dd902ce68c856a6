// The head tags and the text that the server has put in the trusted page, for those who do not run the frame.
import { BY_DEFAULT, FROM_APP } from "../../protocol/pages.ts";
import { pathOf } from "./config.ts";

const withoutHash = (path: string) => path.replace(/#.*/, "");

const servedPath = withoutHash(pathOf(location.href));
let text = document.getElementById("text");

/** What stays in the page under a new frame. */
export const coveredText = (): HTMLElement[] => (text ? [Object.assign(text, { inert: true })] : []);

export function hideText(): void {
  if (text) text.hidden = true;
}

/** A browser shares a page's canonical link, so none may outlast its route. */
export function dropOtherRoute(path: string): void {
  if (!text || withoutHash(path) === servedPath) return;
  for (const element of [text, ...document.head.querySelectorAll(`[${FROM_APP}],[${BY_DEFAULT}]`)]) element.remove();
  text = null;
}
