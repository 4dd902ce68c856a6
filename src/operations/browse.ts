import { CookieJar } from "../checks/cookie-jar.ts";
import type { HeadlessPage } from "../checks/headless-page.ts";
import { type Scratch, withScratch } from "../checks/scratch.ts";
import type { AddressKind } from "../protocol/addresses.ts";
import { APP_OWNER, type LogEntry, testUser } from "../protocol/app.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import { ApiError } from "../protocol/errors.ts";
import type { PageState, PageStep } from "../protocol/headless.ts";
import type { BrowseResult } from "../protocol/operations.ts";
import { explain } from "../runtime/explain.ts";
import { appFaultOf } from "../runtime/faults.ts";
import { formatPosition, locate } from "../runtime/modules.ts";
import { GuestError } from "../sandbox/errors.ts";
import { type BuildFailure, buildFailure } from "./build.ts";
import type { Candidate, Loaded } from "./candidate.ts";
import { firstOf, logLine, section } from "./format.ts";
import { problem } from "./problems.ts";
import { judged, type Report } from "./report.ts";

export const GUEST = "guest";
const MAX_USERS = 4;

/** `as` opens the current route as another user, on the same data. */
export type BrowseStep = (PageStep | { do: "as"; user: string }) & { words: string };

type BrowseReport = Report<BrowseResult, "page_failed"> | BuildFailure;

interface Visit {
  path: string;
  user: string;
  steps: BrowseStep[];
}

/** Every state that the pages went through. The last has the outline, unless there is a `failure` or it was `cutShort`. */
async function walk(scratch: Scratch, { capsule, source }: Loaded, { path, user, steps }: Visit, address: AddressKind) {
  const { HeadlessPage, PAGE_TOO_LARGE, scratchGuest } = await import("../checks/headless-page.ts");
  const pages = new Map<string, HeadlessPage>();
  const states: PageState[] = [];
  async function pageOf(name: string, route: string): Promise<HeadlessPage> {
    const known = pages.get(name);
    if (known) return known;
    if (pages.size === MAX_USERS) throw new ApiError("bad_request", `One browse has at most ${MAX_USERS} users`);
    const identity = name === GUEST ? scratchGuest() : testUser(name);
    const page = await HeadlessPage.create(scratch, capsule.client, { identity, address, cookies: new CookieJar() });
    pages.set(name, page);
    states.push(await page.open(route));
    return page;
  }
  try {
    let page = await pageOf(user, path);
    for (const step of steps) {
      if (step.do === "as") page = await pageOf(step.user, states.at(-1)?.path ?? path);
      else states.push(await page.step(step));
      const refusal = states.at(-1)?.refusal;
      if (refusal)
        return {
          states,
          failure: `Cannot ${step.words}: ${refusal}${/^\d/.test(refusal) ? ". Add #1 or #2 to the name" : ""}`,
        };
    }
    states.push(await page.step({ do: "outline" }));
    return {
      states,
      failure: states.at(-1)?.outline || states.at(-1)?.unchecked.length ? undefined : "The page is blank",
    };
  } catch (error) {
    if (!(error instanceof GuestError)) throw error;
    if (error.fault === "memory") return { states, cutShort: PAGE_TOO_LARGE };
    return { states, failure: (await explain(error, capsule.client, source)).map(formatDiagnostic).join("\n") };
  } finally {
    for (const page of pages.values()) page.close();
  }
}

/** Uses the app in the simulated page, on new scratch data. */
export async function browse(candidate: Candidate, visit: Visit): Promise<BrowseReport> {
  const attempt = await candidate.load();
  const { loaded } = attempt;
  if (!loaded || attempt.diagnostics.length > 0)
    return buildFailure(attempt, "The app does not build, so it cannot be opened.");
  const { address } = await candidate.profile();
  const logs = [...attempt.logs];
  const code = { ...loaded.code, onLog: (entry: LogEntry) => logs.push(entry) };
  const { sql } = candidate.project;
  const { states, failure, cutShort } = await withScratch(sql, code, loaded.manifest, async (scratch) => {
    // The server's log shows a seed that fails.
    await scratch.capsule.seedIfEmpty(APP_OWNER).catch(appFaultOf);
    return walk(scratch, loaded, visit, address);
  });

  const messages = states.flatMap((state) => state.messages);
  const thrown = messages.flatMap(({ message, stack }) => {
    const position = locate(stack ?? "", loaded.capsule.client);
    return stack === undefined ? [] : `${position ? `${formatPosition(position)}: ` : ""}${message}`;
  });
  const errors = [...new Set([...thrown, ...(failure ? [failure] : [])])];
  const { path = visit.path, title = "", outline = "" } = states.at(-1) ?? {};
  const data = {
    path,
    title,
    outline,
    events: states.flatMap(({ events }) => events),
    console: messages.filter(({ stack }) => stack === undefined).map(logLine),
    server: logs.map(logLine),
    unchecked: [...new Set(states.flatMap(({ unchecked }) => unchecked)), ...(cutShort ? [cutShort] : [])],
    errors,
  };
  const lines = [
    `${path} ${JSON.stringify(title)}`,
    outline,
    ...section("events", data.events),
    ...section("console", firstOf(data.console, 30)),
    ...section("server", firstOf(data.server, 30)),
    ...section("unchecked, since it needs a browser", data.unchecked),
    ...errors,
  ];
  const warning = `The page at ${path} is unchecked. ${cutShort}. Open the app to try it.`;
  const caveats: Caveat[] = cutShort ? [{ kind: "unchecked", warning }] : [];
  const problems = errors.map((error) => problem(error));
  return judged({ text: lines.filter(Boolean).join("\n"), data, caveats }, "page_failed", problems);
}

/** Opens the first page as a guest, then signed in, since many apps show a guest only a sign-in button. */
export async function openFirstPage(candidate: Candidate): Promise<BrowseReport> {
  const visit = (user: string) => browse(candidate, { path: "/", user, steps: [] });
  const asGuest = await visit(GUEST);
  if (!asGuest.ok) return asGuest;
  const signedIn = await visit(APP_OWNER.displayName);
  if (signedIn.ok) return signedIn.caveats?.length ? signedIn : asGuest;
  const who = `With --as ${APP_OWNER.displayName}:`;
  const problems = signedIn.problems.map(({ text }) => problem(`${who} ${text}`));
  return { ...signedIn, text: `${who}\n${signedIn.text}`, problems };
}
