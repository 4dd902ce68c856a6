// The simulated page must not lie: each client runs in `browse` and in Chromium, and the two must show the same.
import { appFiles, type Client, type Dialect, routeOf } from "./agreement/app.ts";
import { type Sight, useInChromium } from "./agreement/chromium.ts";
import { FIELDS } from "./agreement/fields.ts";
import { FORMS } from "./agreement/forms.ts";
import { INPUT } from "./agreement/input.ts";
import { PAGES } from "./agreement/pages.ts";
import { expect, slowIf } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { test as base } from "./real-builder.ts";

/** Each of these once let a broken app pass, or failed a sound one. */
const FIRST: Record<string, Client> = {
  "a text area's onChange": {
    code: `const [note, setNote] = useState("");
      return <><textarea aria-label="Note" value={note} onChange={(e) => setNote(e.currentTarget.value)} /><p>{note.length} letters</p></>;`,
    steps: "fill Note Hello",
    sees: { lakebed: "0 letters", capsule: "5 letters" },
  },
  "a select's defaultValue": {
    code: `return <form onSubmit={sent}>
      <select name="day" aria-label="Day" defaultValue="b"><option value="a">Monday</option><option value="b">Friday</option></select>
      <button>Save</button></form>;`,
    steps: "click Save",
    sees: { lakebed: "day=a", capsule: "day=b" },
  },
  "a link to an endpoint": { code: 'return <a href="/api/text">Read</a>;', steps: "click Read", sees: "Plain words" },
  "a file input": {
    code: 'return <label>Photo <input type="file" /></label>;',
    steps: "fill Photo cat.png",
    sees: 'file input "Photo"',
  },
  "an interval that calls a mutation": {
    code: `const tick = useMutation("tick");
      const count = useQuery("count", "interval");
      useEffect(() => { const timer = setInterval(() => tick("interval"), 50); return () => clearInterval(timer); }, []);
      return <p>{count > 5 ? "Ticking" : "Starting"}</p>;`,
    steps: "wait 1000",
    sees: "Ticking",
  },
};

const CLIENTS = { ...FIRST, ...FIELDS, ...FORMS, ...INPUT, ...PAGES };

const test = base.extend({
  appIn: [
    ({ product }, use) => {
      const apps = {};
      return use((dialect: Dialect) => (apps[dialect] ??= shipped(product, appFiles(CLIENTS, dialect))));
    },
    { scope: "worker" },
  ],
  checked: [
    async ({ checking }, use) => use(await checking.owner.createProject({ files: appFiles(CLIENTS, "capsule") })),
    { scope: "worker" },
  ],
});

function sightOf({ path, title, outline, console: lines, events, errors }): Sight {
  const refusals = errors.flatMap((error: string) => /^Cannot (\w+(?: ".*?")*): /.exec(error)?.[1] ?? []);
  return {
    path,
    title,
    outline,
    log: lines.flatMap((line: string) => /> .*/s.exec(line) ?? []),
    events: events.filter((event: string) => /^Downloaded|was accepted$/.test(event)),
    refused: refusals[0],
    uncaught: errors.length - refusals.length,
  };
}

for (const dialect of ["lakebed", "capsule"] as const)
  for (const [name, { steps, sees }] of Object.entries(CLIENTS))
    test(`browse agrees with Chromium on ${name} (${dialect})`, slowIf(!(name in FIRST)), async ({ appIn, page }) => {
      const { project, siteUrl } = await appIn(dialect);
      const { stdout, stderr } = await project.exec(`browse ${routeOf(name)} ${steps} --json`);
      expect(stderr).toBe("");
      const simulated = sightOf(JSON.parse(stdout));
      const look = await useInChromium(page, new URL(routeOf(name), siteUrl).href, steps);
      await expect(async () => expect(simulated).toEqual(await look())).toPass({ timeout: 5000 });

      const { path, title, outline, log, events, refused, uncaught } = simulated;
      const told = [path, title, outline, ...log, ...events, refused && `refused ${refused}`, `${uncaught} uncaught`];
      expect(told.join("\n")).toContain(typeof sees === "string" ? sees : sees[dialect]);
    });

// Page tests run on both, so a difference here would fail a sound app after a run.
for (const [name, { steps }] of Object.entries(CLIENTS))
  test(`browse --real agrees on ${name}`, { tag: "@slow" }, async ({ checked }) => {
    const look = async (flag: string) =>
      sightOf(JSON.parse((await checked.exec(`browse ${routeOf(name)} ${flag} ${steps} --json`)).stdout));
    expect(await look("--real")).toEqual(await look(""));
  });
