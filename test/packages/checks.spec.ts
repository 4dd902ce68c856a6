// The builder's checks on apps with real packages: the simulated page, the real browser and privacy.
import { test as base, expect } from "@playwright/test";
import { npmRegistry } from "../../src/cli/npm-registry.ts";
import { ask, FINDS_BROWSER, writes } from "../browser/real-builder.ts";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";
import { bash, startScriptedModel } from "../support/scripted-model.ts";

const test = base.extend({
  builder: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const model = await startScriptedModel();
      const product = await startProduct({ ...model.settings, ...FINDS_BROWSER, NPM_REGISTRY: await npmRegistry() });
      await use({ model, owner: product.owner });
      await Promise.all([product.stop(), model.stop()]);
    },
    { scope: "worker" },
  ],
});

const appOf = (imports: string, body: string, others = {}) =>
  movedUp(
    capsuleFiles("", {
      "client/index.tsx": `import { useEffect, useRef, useState } from "preact/hooks";\n${imports}
export function App() { const [said, say] = useState("nothing"); ${body} }`,
      ...others,
    }),
  );

const CHART = 'import { Bar, BarChart, ResponsiveContainer, XAxis } from "recharts";';
const BARS = 'data={[{ month: "Jan", sales: 3 }]}><XAxis dataKey="month" /><Bar dataKey="sales" /></BarChart>';

const SIMULATED = {
  "Radix's dialog, with an icon": {
    install: "@radix-ui/react-dialog@1.3.8 lucide-react@1.96.0",
    imports: 'import * as D from "@radix-ui/react-dialog"; import { X } from "lucide-react";',
    body: `return <D.Root><D.Trigger>Open</D.Trigger><p>{said}</p><D.Portal><D.Content><D.Title>Edit</D.Title>
      <input aria-label="Name" onInput={(event) => say(event.currentTarget.value)} /><D.Close aria-label="Shut"><X /></D.Close></D.Content></D.Portal></D.Root>;`,
    steps: "click Open fill Name Ann click Shut",
    outline: 'button "Open"\nAnn',
  },
  "Radix's menu": {
    install: "@radix-ui/react-dropdown-menu@2.3.3",
    imports: 'import * as M from "@radix-ui/react-dropdown-menu";',
    body: `return <M.Root><M.Trigger>More</M.Trigger><p>{said}</p><M.Portal><M.Content><M.Item onSelect={() => say("Archived")}>Archive</M.Item></M.Content></M.Portal></M.Root>;`,
    steps: "click More press ArrowDown press Enter",
    outline: 'button "More"\nArchived',
  },
  "react-hook-form": {
    install: "react-hook-form@7.94.0",
    imports: 'import { useForm } from "react-hook-form";',
    body: `const { register, handleSubmit } = useForm();
      return said === "nothing" ? <form onSubmit={handleSubmit((data) => say(data.name))}><input aria-label="Name" {...register("name", { required: true })} /><button>Save</button></form> : said;`,
    steps: "click Save fill Name Ann click Save",
    outline: "Ann",
  },
  "react-markdown": {
    install: "react-markdown@10.1.0",
    imports: 'import Markdown from "react-markdown";',
    body: 'return <Markdown>{"# Salt &amp; pepper"}</Markdown>;',
    steps: "",
    outline: 'heading "Salt & pepper"',
  },
  motion: {
    install: "motion@15.0.2",
    imports: 'import { AnimatePresence, motion } from "motion/react";',
    body: `return <><motion.button layout onClick={() => say("")}>Hide</motion.button><AnimatePresence>{said && <motion.p exit={{ opacity: 0 }}>Here</motion.p>}</AnimatePresence></>;`,
    steps: "click Hide wait 1000",
    outline: 'button "Hide"',
  },
  "dnd-kit": {
    install: "@dnd-kit/core@6.3.1",
    imports: `import { DndContext, useDraggable } from "@dnd-kit/core";
      function Card() { const { listeners, setNodeRef } = useDraggable({ id: "card" }); return <button ref={setNodeRef} {...listeners}>Card</button>; }`,
    body: 'return <DndContext onDragEnd={() => say("Dropped")}><Card /><p>{said}</p></DndContext>;',
    steps: "click Card",
    outline: expect.stringContaining('button "Card"\nDropped'),
  },
  recharts: {
    install: "recharts@3.11.3",
    imports: CHART,
    body: `return <BarChart width={300} height={200} ${BARS};`,
    steps: "",
    outline: "Jan",
  },
};

for (const [name, { install, imports, body, steps, outline }] of Object.entries(SIMULATED)) {
  test(`the simulated page runs ${name}`, async ({ builder }) => {
    const project = await builder.owner.createProject({ files: appOf(imports, body) });
    await project.run(`npm install ${install}`);
    expect(JSON.parse(await project.run(`browse --json ${steps}`))).toMatchObject({ outline, errors: [] });
  });
}

test("a run that builds a chart and a map is verified by the real browser, which can also fail it", async ({
  builder,
}) => {
  const { owner, model } = builder;
  const testOf = (text: string) => `import { createTestApp, expect, it } from "capsule/testing";
it("draws", async () => { await expect((await createTestApp().guest().open("/")).getByText("${text}")).toBeVisible(); });`;
  const files = appOf(
    `${CHART} import { circle, map as createMap } from "leaflet"; import "leaflet/dist/leaflet.css";`,
    `const box = useRef<HTMLDivElement>(null);
    useEffect(() => { const map = createMap(box.current!).setView([1, 1], 3); circle([1, 1], { radius: 9 }).addTo(map); return () => void map.remove(); }, []);
    return <main onClick={() => say(said)}><h1>Sales</h1><div ref={box} class="h-40" /><ResponsiveContainer height={200}><BarChart ${BARS}</ResponsiveContainer></main>;`,
    { "a.test.ts": testOf("Jan") },
  );
  const project = await owner.createProject({ files: appOf("", "return <p onClick={() => say(said)}>New</p>;") });
  model.play({ calls: [bash("npm install recharts@3.11.3 leaflet@1.9.4")] }, writes(files), { text: "Done" });
  const run = await ask(owner, project);
  expect(run, JSON.stringify(run)).toMatchObject({
    verified: true,
    evidence: { browser: expect.stringContaining("Chrom"), hasTests: true },
  });
  expect(await project.run("browse")).toMatch(/unchecked.*try browse --real.*the package leaflet/s);

  await project.write({ "a.test.ts": testOf("Feb") });
  expect(await project.exec("tests")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^FAIL a.test.ts > draws/),
  });
});

const SCHEMAS = `import { z } from "zod"; import { format } from "date-fns"; import { marked } from "marked";
const Kinds = ["lunch", "dinner"] as const;
const Booking = z.object({ who: z.string().trim().min(2).max(40), contact: z.email(), kind: z.enum(Kinds), day: z.iso.date(),
  seats: z.number().int().min(4).max(9), note: z.string().min(60), site: z.url().optional() });
const Change = Booking.pick({ seats: true }).extend({ id: z.string() });`;

const bookings = (guard: string) => `
  schema: { bookings: table({ who: string(), contact: string(), kind: string(), day: string(), seats: number(), note: string(), site: string().optional(), ownerId: userId() }) },
  queries: { on: query(async (ctx, input: unknown) => {
    const { kind } = z.object({ kind: z.enum(Kinds) }).parse(input);
    return (await ctx.db.bookings.withIndex("by_creation").collect()).filter((row) => row.kind === kind && ${guard}); }) },
  mutations: {
    book: mutation(async (ctx, input: z.input<typeof Booking>) => {
      const data = Booking.parse(input);
      await ctx.db.bookings.insert({ ...data, day: format(new Date(data.day), "d MMM"), note: await marked(data.note), ownerId: ctx.auth.userId }); }),
    resize: mutation(async (ctx, id: string, seats: number) => {
      const change = Change.parse({ id, seats });
      const row = await ctx.db.bookings.get(change.id);
      if (row && ${guard}) await ctx.db.bookings.update(id, { seats: change.seats }); }),
  }`;

test("privacy gets past zod's schemas, on a server with date-fns and marked", async ({ builder }) => {
  const filesOf = (guard: string) => movedUp(capsuleFiles(bookings(guard), {}, SCHEMAS));
  const project = await builder.owner.createProject({ files: filesOf("row.ownerId === ctx.auth.userId") });
  await project.run("npm install zod@4.6.7 date-fns@4.4.0 marked@18.4.4");
  expect(JSON.parse(await project.run("privacy --json"))).toMatchObject({ warnings: [], untried: [] });
  await project.write(filesOf("true"));
  expect(JSON.parse(await project.run("privacy --json"))).toMatchObject({
    exposures: [{ query: "on", concern: "personal" }],
    tamperings: [{ handler: "resize", fields: ["seats"] }],
    untried: [],
  });
});

test("a zod schema types an AI's reply, and holds a scripted one and a pretend one", async ({ builder }) => {
  const schema = `import { z } from "zod";
const Lead = z.object({ email: z.email(), day: z.iso.date(), score: z.int().min(3).refine((score) => score !== 4, "Not 4"), tags: z.array(z.string()).min(2).transform((tags) => tags.length), note: z.string().nullable() });`;
  const server = `actions: { read: action(async (ctx) => { const lead = await ctx.ai.generate({ prompt: "Hi", schema: Lead }); return \`\${lead.email} \${lead.tags.toFixed(1)}\`; }) }`;
  const others = {
    "client/index.tsx": `import { useAction } from "lakebed/client";
export function App() { const read = useAction("read"); return <button onClick={async () => console.log(await read())}>Read</button>; }`,
    "tests/ai.test.ts": `import { createTestApp, expect, it } from "lakebed/testing";
const app = createTestApp();
it("reads a lead", async () => {
  const ai = app.fakeAi(({ rejected }) => ({ email: "a@example.com", day: "2031-02-03", score: rejected ? 5 : 4, tags: ["a", "b", "c"], note: null }));
  expect(await app.guest().action("read")).toBe("a@example.com 3.0");
  expect(ai.calls[1]?.rejected?.problem).toBe("reply.score: Not 4");
});`,
  };
  const project = await builder.owner.createProject({ files: movedUp(capsuleFiles(server, others, schema)) });
  await project.run("npm install zod@4.6.7");
  expect(await project.run("lint && tests && browse click Read")).toMatch(
    /No problems.*1 passed, 0 failed.*pretend@example.test 2.0/s,
  );
});
