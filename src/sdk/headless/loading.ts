// Where a link or a form leads: to the app anew, to what an endpoint answers, or to a download.
import { CHECKOUT_PATH } from "../../protocol/checkouts.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { host } from "../guest/host.ts";
import { fire } from "./events.ts";
import { noteEvent, noteUnchecked } from "./journal.ts";
import { type Trail, type Trip, trailAfter } from "./navigation.ts";

const MAX_REDIRECTS = 20;
/** What a browser shows. It saves the rest. */
const SHOWN = /^(?:$|image\/|text\/(?!csv|calendar|tab-sep|(?:x-)?vcard)|application\/(?:.*json|xml|javascript))/;
export const FILES = /^\/(?:storage\/|__lakebed\/(?!pay\/)|favicon\.(?:svg|ico)$)/;

interface Answer {
  type: string;
  text: string;
}

/** The next page. Without an `answer`, it is the app. */
export interface Arrival {
  trail: Trail;
  answer?: Answer;
}

export const objectUrls = new Map<string, Blob>();
let endpoints: string[] = [];
let arrival: Arrival | undefined;

export function installLoading(paths: string[]): void {
  endpoints = paths;
}

/** Whether something other than the app's client answers a link to it. */
export const isServed = ({ pathname }: URL): boolean =>
  FILES.test(pathname) ||
  pathname.startsWith(CHECKOUT_PATH) ||
  endpoints.some((path) => path === pathname || encodeURI(path) === pathname);

export const isLeaving = (): boolean => arrival !== undefined;

export function takeArrival(): Arrival | undefined {
  const taken = arrival;
  arrival = undefined;
  return taken;
}

/** With `repeats`, the same method and body go there. */
export function redirectOf({ status, headers }: Response, from: URL, hops: number) {
  const to = headers.get("location");
  if (to === null || ![301, 302, 303, 307, 308].includes(status)) return undefined;
  if (hops >= MAX_REDIRECTS) throw new TypeError(`${from.pathname} redirects too many times`);
  return { url: new URL(to, from), repeats: status >= 307 };
}

export const noteDownload = (name: string, text: string): void => noteEvent(`Downloaded ${name}: ${text}`);

function leave(trip: Trip, url: URL, answer?: Answer): void {
  for (const type of ["beforeunload", "pagehide"]) fire(window, type);
  arrival = { trail: trailAfter(trip, url.href), answer };
}

async function receive(trip: Trip, url: URL, response: Response): Promise<void> {
  const { status, headers } = response;
  const type = (headers.get("content-type") ?? "").toLowerCase();
  const disposition = headers.get("content-disposition") ?? "";
  if (status >= 400) noteEvent(`${url.pathname} answered with the status ${status}`);
  if (status === 204 || status === 205 || (status >= 400 && trip.download !== undefined)) return;
  const text = await response.text();
  if (trip.download === undefined && !/^attachment/i.test(disposition) && SHOWN.test(type))
    return leave(trip, url, { type, text });
  const name = /filename="?([^";]+)/i.exec(disposition)?.[1] || trip.download || url.pathname.replace(/.*\//, "");
  noteDownload(name, text);
}

export async function travel(trip: Trip): Promise<void> {
  let { url, body } = trip;
  for (let hops = 0; ; hops++) {
    if (url.origin !== HEADLESS_ORIGIN) return noteEvent(`The page went to ${url.href}`);
    if (FILES.test(url.pathname) || (trip.download !== undefined && !isServed(url))) {
      noteUnchecked("files");
      if (trip.download === undefined) return noteEvent(`The page went to ${url.href}`);
      return noteDownload(trip.download, url.pathname);
    }
    if (body === undefined && !isServed(url)) return leave(trip, url);
    const request = { method: body === undefined ? "GET" : "POST", body, headers: { accept: "text/html,*/*" } };
    const response = (await host.fetchThrough("endpoint", url, request)) as Response;
    const next = redirectOf(response, url, hops);
    if (!next) return receive(trip, url, response);
    url = next.url;
    if (!next.repeats) body = undefined;
  }
}

/** Makes an endpoint's answer the page. */
export function show({ type, text }: Answer): void {
  if (type.startsWith("image/")) {
    document.body.replaceChildren(document.createElement("img"));
  } else if (type.startsWith("text/html")) {
    const parsed = new DOMParser().parseFromString(text, "text/html");
    if (parsed.querySelector("script, meta[http-equiv]")) noteUnchecked("scripts in an endpoint's page");
    document.title = parsed.title;
    document.body.innerHTML = parsed.body.innerHTML;
  } else {
    document.body.replaceChildren(Object.assign(document.createElement("pre"), { textContent: text }));
  }
}
