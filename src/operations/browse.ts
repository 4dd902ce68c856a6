import { isPageFault } from "../checks/browser/errors.ts";
import type { RealPage } from "../checks/browser/real-page.ts";
import { doubtAboutEnd, doubtAboutError, doubtAboutPage } from "../checks/doubts.ts";
import type { AppPage, ScratchApp } from "../checks/scratch-app.ts";
import { APP_OWNER, type LogEntry } from "../protocol/app.ts";
import type { Screenshot } from "../protocol/browser.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import { ApiError } from "../protocol/errors.ts";
import type { PageState, PageStep } from "../protocol/headless.ts";
import type { BrowseResult } from "../protocol/operations.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { explain } from "../runtime/explain.ts";
import { withPlace } from "../runtime/modules.ts";
import { GuestError } from "../sandbox/errors.ts";
import { browsingUser, GUEST, withCode } from "./browse-accounts.ts";
import { type RealStep, RealSteps } from "./browse-real.ts";
import { BrowsedWorld, type WorldStep } from "./browse-world.ts";
import { type BuildFailure, buildFailure } from "./build.ts";
import type { Candidate, Loaded } from "./candidate.ts";
import { firstOf, logLine, section } from "./format.ts";
import { mailLines } from "./mail-lines.ts";
import { sentLines, unfakedCaveat } from "./outside.ts";
import { problem } from "./problems.ts";
import { withRealApp } from "./real-browser.ts";
import { judged, type Report, refusalOf } from "./report.ts";
import { simulatedAppOf } from "./run-tests.ts";

const MAX_USERS = 4;

/** `as` opens the current route as another user, on the same data. */
export type BrowseStep = (PageStep | RealStep | WorldStep | { do: "as"; user: string }) & { words: string };

type BrowseReport = Report<BrowseResult, "page_failed"> | BuildFailure;

interface Visit {
  path: string;
  user: string;
  steps: BrowseStep[];
  /** In the real browser. Only that takes a `RealStep`. */
  isReal?: boolean;
}

/** With `lacksFake`, a call to another host had failed by then for want of a fake. */
type Seen = PageState & { lacksFake?: boolean };

/** What a walk leaves behind, even one that an error has ended. */
interface Trail {
  states: Seen[];
  logs: LogEntry[];
  world?: BrowsedWorld;
}

/** Every state that the pages went through. The last has the outline, unless there is a `failure` or it was `cutShort`. */
interface Walked {
  states: Seen[];
  failure?: string;
  /** Why it says nothing of the app. */
  cutShort?: string;
  browser?: string;
  screenshots?: Screenshot[];
  /** What else the real browser saw. */
  notes?: string[];
}

async function walk<Page extends AppPage>(
  app: ScratchApp<Page>,
  { path, user, steps }: Visit,
  dialect: Dialect | undefined,
  trail: Trail,
  take: (page: Page, step: PageStep | RealStep, user: string) => Promise<PageState>,
): Promise<{ page: Page; failure?: string }> {
  const pages = new Map<string, Page>();
  const { states } = trail;
  const world = new BrowsedWorld(app);
  trail.world = world;
  const see = (state: PageState) => states.push({ ...state, lacksFake: world.lacksFake });
  async function pageOf(name: string, route: string): Promise<Page> {
    const known = pages.get(name);
    if (known) return known;
    if (pages.size === MAX_USERS) throw new ApiError("bad_request", `One browse has at most ${MAX_USERS} users`);
    const page = await app.newPage(await browsingUser(name, dialect));
    pages.set(name, page);
    see(await page.open(route));
    await world.runDueJobs();
    return page;
  }
  // The first page may call another host as it opens.
  for (const step of steps) {
    if (step.do !== "fake") break;
    await world.take(step);
  }
  await app.seed();
  await world.runDueJobs();
  await world.skipMail();
  let [current, page] = [user, await pageOf(user, path)];
  for (const step of steps) {
    if (step.do === "as") [current, page] = [step.user, await pageOf(step.user, states.at(-1)?.path ?? path)];
    else if (step.do === "advance" || step.do === "fake") await world.take(step);
    else {
      const filled = dialect === "capsule" ? await withCode(step, app) : step;
      if (filled) see(await take(page, filled, current));
      else see({ ...(await page.step({ do: "outline" })), refusal: "no code has been emailed" });
    }
    const refusal = states.at(-1)?.refusal;
    const hint = /^\d/.test(refusal ?? "") ? ". Add #1 or #2 to the name" : "";
    if (refusal) await world.readMail();
    if (refusal) return { page, failure: `Cannot ${step.words}: ${refusal}${hint}` };
    await world.runDueJobs();
  }
  see(await page.step({ do: "outline" }));
  await world.readMail();
  return { page };
}

async function walkSimulated(candidate: Candidate, loaded: Loaded, visit: Visit, trail: Trail): Promise<Walked> {
  const use = await simulatedAppOf(candidate, loaded);
  const { client } = loaded.capsule;
  const { states, logs } = trail;
  try {
    const { failure } = await use(
      (entry) => logs.push(entry),
      (app) => walk(app, visit, loaded.capsule.server.dialect, trail, (page, step) => page.step(step)),
    );
    const isBlank = !states.at(-1)?.outline && !states.at(-1)?.unchecked.length;
    const doubt = failure && states.flatMap((state) => doubtAboutPage(client, state) ?? [])[0];
    const doubts = states.flatMap((state) =>
      state.messages.flatMap(({ message, stack }) => {
        const why = doubtAboutError(client, { message, stack }, state.unchecked);
        return why ? `${why}. ${withPlace(message, stack, client)}` : [];
      }),
    );
    // What else went wrong may have followed from that.
    const sound = (state: PageState) => ({
      ...state,
      messages: state.messages.filter(({ stack }) => stack === undefined),
    });
    if (doubts.length > 0) return { states: states.map(sound), cutShort: doubts[0] };
    if (doubt) return { states, cutShort: `${doubt}. ${failure}` };
    return { states, failure: failure ?? (isBlank ? "The page is blank" : undefined) };
  } catch (error) {
    if (!(error instanceof GuestError)) throw error;
    if (error.fault === "memory")
      return { states, cutShort: (await import("../checks/headless-page.ts")).PAGE_TOO_LARGE };
    const failure = (await explain(error, client, loaded.source)).map(formatDiagnostic).join("\n");
    const doubt = doubtAboutEnd(client, error);
    return doubt ? { states, cutShort: `${doubt}. ${failure}` } : { states, failure };
  }
}

async function walkReal(candidate: Candidate, loaded: Loaded, visit: Visit, trail: Trail): Promise<Walked> {
  const { states, logs } = trail;
  const real = new RealSteps(candidate);
  const { dialect } = loaded.capsule.server;
  return withRealApp(candidate, loaded, async (app) => {
    app.onLog = (entry) => logs.push(entry);
    const failure = await walk<RealPage>(app, visit, dialect, trail, (page, step, user) => real.take(page, step, user))
      .then(async ({ page, failure }) => {
        // A page may be waiting for another site.
        const isBlank = (await real.look(page)).isBlank && !states.at(-1)?.unchecked.length;
        return failure ?? (isBlank ? "The page is blank" : undefined);
      })
      .catch((error) => (isPageFault(error) ? error.message : Promise.reject(error)));
    await app.endVisits();
    return { states, failure, browser: app.browser.name, screenshots: real.screenshots, notes: [...real.notes] };
  });
}

/** Uses the app on new scratch data. */
export async function browse(candidate: Candidate, visit: Visit): Promise<BrowseReport> {
  const attempt = await candidate.load();
  const { loaded } = attempt;
  if (!loaded || attempt.diagnostics.length > 0)
    return buildFailure(attempt, "The app does not build, so it cannot be opened.");
  const added = visit.steps.find((step) => step.do === "advance" || step.do === "fake");
  if (added && loaded.capsule.server.dialect !== "capsule")
    throw new ApiError(
      "refused",
      `The step ${added.do} is for apps that import capsule/*, and this one imports lakebed/*`,
    );
  const logs = [...attempt.logs];
  const trail: Trail = { states: [], logs };
  const walked = await (visit.isReal ? walkReal : walkSimulated)(candidate, loaded, visit, trail);
  const { states, failure, cutShort, browser, screenshots, notes } = walked;
  const {
    sent = [],
    unfaked = [],
    hostNotes = [],
    jobFailures = [],
    doubtfulJobs = [],
    limits = [],
    mail = [],
  } = trail.world?.summary() ?? {};

  const messages = states.flatMap((state) => state.messages);
  const thrownIn = (some: Seen[]) =>
    some
      .flatMap((state) => state.messages)
      .flatMap(({ message, stack }) => (stack === undefined ? [] : withPlace(message, stack, loaded.capsule.client)));
  const thrown = thrownIn(states.filter(({ lacksFake }) => !lacksFake));
  const failures = failure ? [failure] : [];
  const afterUnfaked =
    unfaked.length > 0 ? [...thrownIn(states.filter(({ lacksFake }) => lacksFake)), ...doubtfulJobs, ...failures] : [];
  const isExcused = states.some(({ lacksScript }) => lacksScript);
  const doubts = isExcused ? thrown.map((error) => `an error that may come from a blocked script: ${error}`) : [];
  const errors = [
    ...new Set([...(isExcused ? [] : thrown), ...jobFailures, ...limits, ...(unfaked.length > 0 ? [] : failures)]),
  ];
  const { path = visit.path, title = "", outline = "" } = states.at(-1) ?? {};
  const data = {
    path,
    title,
    outline,
    events: states.flatMap(({ events }) => events),
    console: messages.filter(({ stack }) => stack === undefined).map(logLine),
    server: logs.map(logLine),
    unchecked: [
      ...new Set([...states.flatMap(({ unchecked }) => unchecked), ...doubts]),
      ...(cutShort ? [cutShort] : []),
    ],
    errors,
    outsideCalls: sent,
    mail: mail.length > 0 ? mail : undefined,
    browser,
    screenshots,
    notes,
  };
  const elsewhere = candidate.project.browser() ? "a browser (try browse --real)" : "a browser";
  const unreached = [
    ...unfaked.map((call) => `${call} was not faked. Start the steps with: fake ${call.split(" ")[1]} ANSWER`),
    ...new Set(afterUnfaked.map((error) => `an error that may come from that: ${error}`)),
  ];
  const lines = [
    `${path} ${JSON.stringify(title)}`,
    outline,
    ...section("events", data.events),
    ...section("console", firstOf(data.console, 30)),
    ...section("server", firstOf(data.server, 30)),
    ...section(`unchecked, since it needs ${browser ? "a network" : elsewhere}`, data.unchecked),
    ...mailLines(mail),
    ...sentLines(sent),
    ...section("unchecked, since no check reaches another host", unreached),
    ...hostNotes,
    ...section(`seen in ${browser}`, notes ?? []),
    ...errors,
  ];
  const warning = `The page at ${path} is unchecked. ${cutShort}. Open the app to try it.`;
  const caveats: Caveat[] = cutShort ? [{ kind: "unchecked", warning }] : [];
  if (unfaked.length > 0) caveats.push(unfakedCaveat(`The page at ${path}`, unfaked));
  const problems = errors.map((error) => problem(error));
  const all = { ...data, unchecked: [...data.unchecked, ...unreached] };
  return judged({ text: lines.filter(Boolean).join("\n"), data: all, caveats }, "page_failed", problems);
}

/** Opens the first page as a guest, then signed in, since many apps show a guest only a sign-in button. */
export async function openFirstPage(candidate: Candidate): Promise<BrowseReport> {
  async function visit(user: string): Promise<BrowseReport> {
    const simulated = await browse(candidate, { path: "/", user, steps: [] });
    const hasPackages = (await candidate.load()).loaded?.capsule.client.chunks?.length;
    if (!simulated.caveats?.length || !hasPackages || !candidate.project.browser()) return simulated;
    return browse(candidate, { path: "/", user, steps: [], isReal: true }).catch((error: unknown) => {
      if (candidate.signal?.aborted || refusalOf(error).code !== "busy") throw error;
      return simulated;
    });
  }
  const asGuest = await visit(GUEST);
  if (!asGuest.ok) return asGuest;
  const signedIn = await visit(APP_OWNER.displayName);
  if (signedIn.ok) return signedIn.caveats?.length ? signedIn : asGuest;
  const who = `With --as ${APP_OWNER.displayName}:`;
  const problems = signedIn.problems.map(({ text }) => problem(`${who} ${text}`));
  return { ...signedIn, text: `${who}\n${signedIn.text}`, problems };
}
