// What would happen outside the page becomes an event, in the simulated page's words.
import { tellEvent } from "./journal.ts";
import { tracked } from "./time.ts";

/** An app often revokes a URL as soon as it has clicked it. */
const blobs = new Map<string, Blob | MediaSource>();

/** Answers as a person who agrees. */
const dialog =
  (kind: string, answer: (fallback?: string) => unknown) =>
  (message = "", fallback?: string) => {
    tellEvent(`${kind}(${JSON.stringify(String(message))}) was accepted`);
    return answer(fallback);
  };

async function download({ href, download: name }: HTMLAnchorElement): Promise<void> {
  const blob = blobs.get(href);
  const content = blob instanceof Blob ? blob : await fetch(href).catch(() => undefined);
  tellEvent(`Downloaded ${name}: ${(await content?.text()) ?? href}`);
}

function follow(event: Event): void {
  const link = event.currentTarget;
  if (!(link instanceof HTMLAnchorElement) || !link.href || event.defaultPrevented) return;
  if (link.hasAttribute("download")) void tracked(download(link));
  else if (link.target === "_blank") tellEvent(`The page opened ${link.getAttribute("href")} in a new tab`);
  else if (/^(?:mailto|tel|sms):$/.test(link.protocol)) tellEvent(`The page went to ${link.href}`);
  else return;
  event.preventDefault();
}

function watchLinks(): void {
  // On the link itself, so that it comes after the app's own handler and cannot be stopped on the way up.
  const watch = (link: unknown) =>
    link instanceof HTMLAnchorElement && link.addEventListener("click", follow, { once: true });
  addEventListener("click", (event) => event.composedPath().forEach(watch), true);
  const { click } = HTMLElement.prototype;
  HTMLElement.prototype.click = function () {
    watch(this);
    click.call(this);
  };
}

export function installOutside(): void {
  Object.assign(window, {
    alert: dialog("alert", () => {}),
    confirm: dialog("confirm", () => true),
    prompt: dialog("prompt", (fallback = "") => fallback),
    print: () => tellEvent("The page asked to be printed"),
    open(url: unknown) {
      tellEvent(`The page opened ${url} in a new tab`);
      return null;
    },
  });
  Clipboard.prototype.writeText = async (text) => tellEvent(`Copied to the clipboard: ${text}`);
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    blobs.set(url, blob);
    return url;
  };
  watchLinks();
}
