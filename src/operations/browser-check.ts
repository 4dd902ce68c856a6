import type { RealApp } from "../checks/browser/real-app.ts";
import type { Swept, View } from "../checks/browser/sweep.ts";
import { clock, msSince } from "../lib/clock.ts";
import { withoutSecrets } from "../lib/redact.ts";
import { clip, counted } from "../lib/words.ts";
import { DESKTOP_WIDTH, PHONE_WIDTH, type Screenshot } from "../protocol/browser.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Candidate, Loaded } from "./candidate.ts";
import { firstOf } from "./format.ts";
import { sentLines, unfakedCaveat } from "./outside.ts";
import { type Problem, problem } from "./problems.ts";
import { keepScreenshot, withRealApp } from "./real-browser.ts";
import { judged, type Report } from "./report.ts";
import { type RanTest, runTestsIn, titleOf } from "./run-tests.ts";

/** After this, no further page test starts, and after twice this no further route opens. */
const PART_SECONDS = 60;

export interface BrowserCheck {
  browser: string | null;
  screenshots: Screenshot[];
  /** What fails nothing, and should be read. */
  warnings: string[];
  /** Failures that a blocked resource of another site may have caused. */
  doubts: string[];
}

async function rerunPageTests(ran: RanTest[], loaded: Loaded, app: RealApp, hasTime: () => boolean) {
  const pageTests = ran.filter(({ reach, status }) => reach === "page" && status === "passed");
  const titles = new Set(pageTests.map(titleOf));
  const results = await runTestsIn(app, loaded, pageTests, (title) => titles.has(title) && hasTime());
  // On a slow machine, a long test can run out of time with nothing wrong.
  const judgedOnes = results.filter(({ ranOutOfTime }) => !ranOutOfTime);
  return { results: judgedOnes, left: Math.max(0, pageTests.length - judgedOnes.length) };
}

const testProblem = (test: RanTest): Problem =>
  problem(
    `This test passes on the simulated page, and fails in a real browser: ${titleOf(test)}\n${test.message}`,
    titleOf(test),
  );

const whereOf = ({ path, user, width }: View) => (user ? `${path} as ${user} at ${width} px` : path);

const FOR_GUESTS =
  "If that page is not for guests, show them a message there, and leave the server's checks as they are.";

/** A fault that has spread to another page is a new one. */
function problemsOf(faults: Swept["faults"], shapeOf: (path: string) => string): Problem[] {
  return [...Map.groupBy(faults, ({ what }) => what)].map(([what, same]) => {
    const views = same.map(({ view }) => view);
    const shapes = [...new Set(views.map(({ path }) => shapeOf(path)))].sort();
    const isGuestsAlone = views.every(({ user }) => user === "guest");
    const lines = [
      what,
      `Seen on ${firstOf(views.map(whereOf).sort(), 3).join("; ")}`,
      ...(isGuestsAlone ? [FOR_GUESTS] : []),
    ];
    return { ...problem(`${what} ${shapes}`), text: lines.join("\n") };
  });
}

function warningsOf({ unchecked, findings }: Swept): string[] {
  const outside = `Unchecked, since the browser of the checks has no network: ${firstOf([...unchecked], 8).join(", ")}`;
  const access = [...findings.values()].map(
    ({ help, path, example }) => `Accessibility: ${help}. On ${path}: ${example}`,
  );
  return [...(unchecked.size > 0 ? [outside] : []), ...firstOf(access, 5)].map((warning) => clip(warning, 600));
}

/** The owner's, where they are shown something else than a guest is. */
async function screenshotsOf(candidate: Candidate, { pictures }: Swept): Promise<Screenshot[]> {
  const isOwners = ({ user }: View) => Number(user !== "guest");
  const sorted = pictures.toSorted((a, b) => isOwners(a) - isOwners(b) || b.width - a.width);
  const kept: Screenshot[] = [];
  for (const picture of sorted) {
    const isRepeat = sorted.find(({ width, text }) => width === picture.width && text === picture.text) !== picture;
    const screenshot = isRepeat ? undefined : await keepScreenshot(candidate, picture);
    if (screenshot && "id" in screenshot) kept.push(screenshot);
  }
  return kept;
}

/** Runs the page tests again in the real browser, then opens the routes that the app links to. */
export async function checkInBrowser(candidate: Candidate): Promise<Report<BrowserCheck, "page_failed">> {
  const { loaded } = await candidate.load();
  if (!loaded) throw new ApiError("refused", "The app does not build, so it cannot be opened");
  const { shapeOf, sweep } = await import("../checks/browser/sweep.ts");
  const ran = await candidate.allTests();
  const { browser, tests, swept, sent, unfaked } = await withRealApp(candidate, loaded, async (app) => {
    const began = clock.now();
    const within = (parts: number) => () => msSince(began) < parts * PART_SECONDS * 1000;
    const tests = await rerunPageTests(ran, loaded, app, within(1));
    const swept = await sweep(app, loaded.capsule.client, within(2));
    const sent = [...tests.results.flatMap(({ outsideCalls = [] }) => outsideCalls), ...app.outside.sent.take()];
    return { browser: app.browser.name, tests, swept, sent, unfaked: app.outside.unfaked.take() };
  });

  const failed = tests.results.filter(({ status }) => status === "failed");
  const problems = [...failed.map(testProblem), ...problemsOf(swept.faults, shapeOf)];
  const skipped = tests.results.filter(({ status }) => status === "skipped");
  const doubts = [...skipped.map(testProblem), ...problemsOf(swept.doubts, shapeOf)].map(({ text }) =>
    clip(`This is unchecked, since it may need another site, which the checks block. ${text}`, 600),
  );
  const gaps = [
    ...(tests.left > 0 ? [`There was no time for ${counted(tests.left, "page test")} in the real browser`] : []),
    ...(swept.ranOutOfTime
      ? [`There was no time to open ${counted(swept.unopened, "route")} in the real browser`]
      : []),
    ...firstOf(doubts, 3),
  ];
  if (unfaked.length > 0) gaps.push(unfakedCaveat("The app", unfaked).warning);
  const caveats = gaps.map((warning): Caveat => ({ kind: "unchecked", warning }));
  const warnings = warningsOf(swept);
  const more = swept.unopened > 0 ? `, and not ${swept.unopened} more` : "";
  const text = [
    `${browser} ran ${counted(tests.results.length, "page test")}.`,
    `It opened ${swept.routes.join(", ")}${more}, as a guest and as the owner, at ${PHONE_WIDTH} and ${DESKTOP_WIDTH} px.`,
    ...problems.map(({ text }) => text),
    ...sentLines(sent),
    ...gaps,
    ...warnings,
  ].join("\n");
  const told = withoutSecrets({ warnings, doubts: firstOf(doubts, 5) }, await candidate.project.secrets());
  const data = { browser, screenshots: await screenshotsOf(candidate, swept), ...told };
  return judged({ text, data, caveats }, "page_failed", problems);
}
