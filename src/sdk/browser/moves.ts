// The browser's side of taking a visitor from one of an app's addresses to another.
import type { SessionReply } from "../../protocol/frame.ts";
import {
  type Departure,
  LAST_TOKEN_HEADER,
  MOVE_PATH,
  type Opened,
  type Opening,
  OWNER_SIGN_IN_PATH,
  SETTLED_PARAMETER,
  type StoredValues,
} from "../../protocol/moves.ts";
import { askAuth, canReach, postAuth, Refusal, unlessRefused } from "./auth.ts";

/** The fragment of `MOVE_PATH`. Anyone can write a link to that, so the server checks each address in it. */
interface Trip {
  /** Where in the app the visitor is going. */
  path: string;
  asked: string[];
  /** The address whose link the visitor opened. */
  from?: string;
  /** On the way to an earlier address. */
  challenge?: string;
  /** On the way back. */
  given?: { ticket: string; at: string };
}

/** Without zod, which would be two fifths of the script that every first visit waits for. */
function parseTrip(json: string): Trip {
  const { path, asked, from, challenge, given } = JSON.parse(json);
  const texts = [path, ...asked, from ?? "", challenge ?? "", ...(given ? [given.ticket, given.at] : [])];
  if (!Array.isArray(asked) || texts.some((text) => typeof text !== "string") || !path.startsWith("/"))
    throw new TypeError("This is no trip");
  return { path, asked, from: from ?? undefined, challenge: challenge ?? undefined, given: given || undefined };
}

/** One of an app's addresses, as the page there knows it. */
export interface Place {
  base: string;
  appId: string;
  /** The page's own copy of its token. */
  lastToken?: string | null;
  /** The reply to a first request for a session, where the page has made that already. */
  opened?: Promise<Response>;
  readValues(): Promise<StoredValues>;
  /** Stores those whose names are free. */
  addValues(values: StoredValues): Promise<void>;
}

const never = () => new Promise<never>(() => {});

function goTo(root: string, trip: Trip): Promise<never> {
  location.replace(`${root}${MOVE_PATH}#${encodeURIComponent(JSON.stringify(trip))}`);
  return never();
}

function currentTrip(base: string): Trip {
  const path = `/${location.href.slice(base.length)}`;
  if (!path.startsWith(`/${MOVE_PATH}`)) return { path, asked: [] };
  try {
    return parseTrip(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return { path: "/", asked: [] };
  }
}

async function valuesAsText({ readValues }: Place): Promise<string> {
  const values = await readValues();
  return Object.values(values).some(({ length }) => length > 0) ? JSON.stringify(values) : "";
}

async function depart(place: Place, { challenge = "", path, asked, from }: Trip): Promise<never> {
  const response = await postAuth(place.base, `leave?${new URLSearchParams({ challenge })}`, {
    headers: { [LAST_TOKEN_HEADER]: place.lastToken ?? "" },
    body: await valuesAsText(place),
  });
  const { siteUrl, ticket }: Departure = await response.json();
  return goTo(siteUrl, { path, asked, from, given: ticket ? { ticket, at: place.base } : undefined });
}

/** Takes up what a ticket holds, and gives how to go on. */
async function arrive(place: Place, { given, from, asked }: Trip): Promise<Opening> {
  if (!given) return { stays: false, from, asked };
  const { ticket, at } = given;
  try {
    const text = await (await postAuth(place.base, "arrive", { body: JSON.stringify({ ticket }) })).text();
    if (text) await place.addValues(JSON.parse(text));
    return { stays: false, from, asked, absorbed: at };
  } catch (error) {
    // The ticket's reply may have been lost, and that address still has everything.
    if (error instanceof Refusal && error.status === 404)
      return { stays: false, from: at, asked: asked.filter((address) => address !== at) };
    // This browser keeps no cookies, or was handed another's link.
    if (error instanceof Refusal && error.status === 403) return { stays: false, asked };
    throw error;
  }
}

/**
 * Gives the visitor's session, once this page is where they stay. Until then it sends the browser on, and never
 * resolves. After a failure it can be called again.
 */
export async function settle(place: Place): Promise<SessionReply> {
  const { base, appId, lastToken: last } = place;
  const trip = currentTrip(base);
  const { path } = trip;
  if (trip.challenge) return depart(place, trip);
  const opening = await arrive(place, trip);
  for (let first = place.opened; ; first = undefined) {
    const opened: Opened = await (first
      ? (await first.then(unlessRefused)).json()
      : askAuth<Opened>(base, "session", { last, opening }));
    if ("moveTo" in opened) {
      opening.stays = !(await canReach(opened.moveTo, appId));
      if (opening.stays) continue;
      const hasAnything = opened.isKnown || (await valuesAsText(place)) !== "";
      return goTo(opened.moveTo, hasAnything ? { path, asked: [], from: base } : { path, asked: [base] });
    }
    if ("askAt" in opened) {
      opening.asked.push(opened.askAt);
      if (!(await canReach(opened.askAt, appId))) continue;
      return goTo(opened.askAt, { path, asked: opening.asked, from: opening.from, challenge: opened.challenge });
    }
    const wanted = URL.parse(base + path.slice(1))?.href;
    const url = wanted?.startsWith(base) ? wanted : base;
    if (url.startsWith(`${base}${OWNER_SIGN_IN_PATH.slice(1)}?`)) {
      location.replace(`${url}&${SETTLED_PARAMETER}`);
      return never();
    }
    if (url !== location.href) history.replaceState(null, "", url);
    return opened;
  }
}
