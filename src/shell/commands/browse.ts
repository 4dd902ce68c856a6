import { CookieJar } from "../../checks/cookie-jar.ts";
import type { HeadlessPage } from "../../checks/headless-page.ts";
import { type Scratch, withScratch } from "../../checks/scratch.ts";
import type { AddressKind } from "../../protocol/addresses.ts";
import { APP_OWNER, testUser } from "../../protocol/app.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import type { Caveat } from "../../protocol/caveats.ts";
import { formatDiagnostic } from "../../protocol/diagnostics.ts";
import type { PageState } from "../../protocol/headless.ts";
import { explain } from "../../runtime/explain.ts";
import { formatPosition, locate } from "../../runtime/modules.ts";
import { GuestError } from "../../sandbox/errors.ts";
import { type BrowseStep, parseSteps } from "../browse-steps.ts";
import { projectCommand, type Report } from "../command.ts";
import { firstOf, logLine, section } from "../format.ts";
import type { Project } from "../project.ts";
import { type Loaded, loadCapsule } from "../verify-build.ts";
import { reportBuild } from "./build.ts";

const GUEST = "guest";
const MAX_USERS = 4;

export interface Visit {
  path: string;
  user: string;
  steps: BrowseStep[];
}

/** Every state that the pages went through. The last has the outline, unless there is a `failure` or it was `cutShort`. */
async function walk(scratch: Scratch, { capsule, source }: Loaded, { path, user, steps }: Visit, address: AddressKind) {
  const { HeadlessPage, PAGE_TOO_LARGE, scratchGuest } = await import("../../checks/headless-page.ts");
  const pages = new Map<string, HeadlessPage>();
  const states: PageState[] = [];
  async function pageOf(name: string, route: string): Promise<HeadlessPage> {
    const known = pages.get(name);
    if (known) return known;
    if (pages.size === MAX_USERS) throw new Error(`One browse has at most ${MAX_USERS} users`);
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

export async function browse(
  project: Project,
  source: SourceTree,
  visit: Visit,
  signal?: AbortSignal,
): Promise<Report> {
  const attempt = await loadCapsule(project, source, signal);
  const { loaded, logs } = attempt;
  if (!loaded || attempt.diagnostics.length > 0)
    return reportBuild(attempt, "The app does not build, so it cannot be opened.");
  const { address } = await project.profile(source);
  const { states, failure, cutShort } = await withScratch(
    project.sql,
    loaded.code,
    loaded.manifest,
    async (scratch) => {
      await scratch.capsule.seedIfEmpty(APP_OWNER).catch(() => {});
      return walk(scratch, loaded, visit, address);
    },
  );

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
  return { ok: errors.length === 0, text: lines.filter(Boolean).join("\n"), data, caveats };
}

export const browseCommand = projectCommand({
  name: "browse",
  usage: "[route] [--as NAME] [steps...]",
  help: `Opens the app without a browser, on new scratch data, does the steps, and prints the page as text.
It fails on an uncaught error, a blank page, or a step that cannot be done.
  --as NAME              A signed-in test user, such as Owner. The default is "guest".
Steps. A NAME is a label or visible text, and NAME#2 is the second of that name:
  click NAME, check NAME, uncheck NAME
  fill NAME TEXT, select NAME OPTION
  submit [NAME]          The form of that field or button, or of the last one used
  press KEY              Such as Enter or Escape
  goto ROUTE, wait MS
  as NAME                Go on as another user, on the same data
Example: browse / fill "New todo" "Buy milk" submit as Bob`,
  flags: { "--as": String },
  maxArguments: 200,
  permissive: true,
  async run({ project, args, signal }) {
    const [path, words] = args._[0]?.startsWith("/") ? [args._[0], args._.slice(1)] : ["/", args._];
    const visit = { path, user: args["--as"] ?? GUEST, steps: parseSteps(words) };
    return browse(project, await project.source(), visit, signal);
  },
});
