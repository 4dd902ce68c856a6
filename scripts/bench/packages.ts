import { rmSync } from "node:fs";
import { npmRegistry } from "../../src/cli/npm-registry.ts";
import { capsuleOf, EDITED, inCapsuleDialect, titleOf } from "./capsules.ts";
import { install, startVite, VITE_FILES } from "./laptop.ts";
import { compare, timed } from "./measure.ts";
import { folderOf, type Project, startRig, writeFiles } from "./rig.ts";
import { builderPage, untilShown, watchedPage, withBrowser } from "./screen.ts";

const CHART_PACKAGES = ["recharts@3.11.3", "lucide-react@1.96.0"];

const CHART = `import { ChartColumn } from "lucide-react";
import { Bar, BarChart, Tooltip, XAxis, YAxis } from "recharts";

export function Title({ count }: { count: number }) {
  return (
    <div>
      <ChartColumn />
      <BarChart width={400} height={200} data={[{ day: "Mon", notes: count + 3 }, { day: "Tue", notes: 5 }]}>
        <XAxis dataKey="day" />
        <YAxis />
        <Tooltip />
        <Bar dataKey="notes" isAnimationActive={false} />
      </BarChart>
    </div>
  );
}
`;

const TEN_PACKAGES =
  "recharts lucide-react motion @dnd-kit/core @radix-ui/react-dialog react-hook-form react-markdown clsx date-fns zod";

const USES_TEN = `import { DndContext } from "@dnd-kit/core";
import * as Dialog from "@radix-ui/react-dialog";
import clsx from "clsx";
import { format } from "date-fns";
import { motion } from "motion/react";
import { useForm } from "react-hook-form";
import Markdown from "react-markdown";
import { z } from "zod";
import { Title as Chart } from "./chart";

export function Part0({ items }: { items: { id: string }[] }) {
  const { register } = useForm<{ name: string }>();
  return (
    <DndContext>
      <motion.div initial={false} animate={{ opacity: 1 }} className={clsx("p-2", items.length > 0 && "border")}>
        <Markdown>{z.string().parse(format(new Date(0), "yyyy"))}</Markdown>
        <input aria-label="Name" {...register("name")} />
        <Dialog.Root><Dialog.Trigger>Open</Dialog.Trigger></Dialog.Root>
        <Chart count={items.length} />
      </motion.div>
    </DndContext>
  );
}
`;

/** Gives a project of `capsuleOf(5)` ten packages, and uses each. */
export async function addTenPackages(project: Project): Promise<void> {
  await project.run(`npm install ${TEN_PACKAGES}`);
  await project.write({ "client/chart.tsx": CHART, "client/part-0.tsx": USES_TEN });
  await project.run("lint && build");
}

const rigWithRegistry = async () => startRig({ settings: { NPM_REGISTRY: await npmRegistry() } });

/** Both sides have a running app already. Ours is a new builder each time, and npm has an empty cache. */
export const addingPackages = (): Promise<void> =>
  withBrowser((browser) =>
    compare({
      work: "Adding recharts and lucide-react, to a drawn chart",
      target: 0.5,
      rounds: 5,
      warmUps: 0,
      async ours() {
        const rig = await rigWithRegistry();
        const [project, page] = [await rig.projectOf(inCapsuleDialect(capsuleOf(5))), await builderPage(browser, rig)];
        await untilShown(page, 0, () => page.goto(`${rig.origin}/projects/${project.id}`));
        return untilShown(page, "chart", async () => {
          await project.run(`npm install ${CHART_PACKAGES.join(" ")}`);
          await project.write({ [EDITED]: CHART });
          await project.run("build");
        }).finally(() => page.close().then(rig.stop));
      },
      async baseline() {
        const [folder, page] = [folderOf({ ...capsuleOf(5), ...VITE_FILES }), await watchedPage(browser)];
        install(folder);
        let stopVite = () => {};
        const ms = await untilShown(page, "chart", async () => {
          install(folder, "--cache", folderOf(), ...CHART_PACKAGES);
          writeFiles(folder, { [EDITED]: CHART });
          stopVite = await startVite(folder, page);
        });
        await page.close();
        stopVite();
        rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
        return ms;
      },
    }),
  );

export async function editWithPackages(): Promise<void> {
  const rig = await rigWithRegistry();
  const made = () => rig.projectOf(inCapsuleDialect(capsuleOf(5)));
  const [ten, none] = [await made(), await made()];
  try {
    await addTenPackages(ten);
    const sized = { target: 1.5, rounds: 20, warmUps: 10 };
    const editing = (project: Project, salt: number) => (round: number) =>
      timed(async () => {
        await project.write({ [EDITED]: titleOf(salt + round) });
        await project.run("lint && build");
      });
    const work = "Edit, then `lint && build`, with ten packages";
    await compare({ work, ...sized, ours: editing(ten, 100), baseline: editing(none, 200) });

    await withBrowser(async (browser) => {
      async function saving(project: Project, salt: number) {
        const page = await builderPage(browser, rig);
        await project.write({ [EDITED]: titleOf(0) });
        await untilShown(page, 0, () => page.goto(`${rig.origin}/projects/${project.id}`));
        return (round: number) =>
          untilShown(page, salt + round, async () => {
            await project.write({ [EDITED]: titleOf(salt + round) });
            await rig.owner.json("POST", `${project.path}/commands/build`);
          });
      }
      const [ours, baseline] = [await saving(ten, 300), await saving(none, 400)];
      await compare({ work: "Save to styled text in Preview, with ten packages", ...sized, ours, baseline });
    });
  } finally {
    await rig.stop();
  }
}
