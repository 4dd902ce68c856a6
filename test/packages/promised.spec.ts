// The packages that the docs promise, from the real registry.
import { expect } from "@playwright/test";
import { draws, paints, shows, tryApp } from "./app.ts";

const RED = [255, 0, 0, 255];

tryApp("a dashboard", {
  "lucide-react draws an icon": {
    install: "lucide-react@1.96.0",
    code: `import { Check, Plus } from "lucide-react";
export const Use = () => <p><Check size={40} /><Plus /></p>;`,
    async check(page) {
      await draws("svg.lucide-plus path", 2)(page);
      await expect(page.locator("svg.lucide-check")).toHaveAttribute("width", "40");
    },
  },
  "recharts draws bars, and a tooltip over one": {
    install: "recharts@3.11.3",
    code: `import { Bar, BarChart, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
const data = [{ day: "Monday", sold: 120 }, { day: "Tuesday", sold: 377 }];
export const Use = () => (
  <div style={{ width: 600, height: 300 }}><ResponsiveContainer>
    <BarChart data={data}><XAxis dataKey="day" /><YAxis /><Tooltip /><Bar dataKey="sold" fill="red" /></BarChart>
  </ResponsiveContainer></div>
);`,
    async check(page) {
      await draws(".recharts-bar-rectangle path", 2)(page);
      await shows("Tuesday")(page);
      await page.locator(".recharts-bar-rectangle path").last().hover();
      await expect(page.locator(".recharts-tooltip-wrapper")).toContainText("377");
    },
  },
  "chart.js paints a bar": {
    install: "chart.js@4.6.4",
    code: `import Chart from "chart.js/auto";
import { useEffect, useRef } from "react";
export function Use() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const data = { labels: ["Monday"], datasets: [{ label: "Sold", data: [5], backgroundColor: "red" }] };
    const chart = new Chart(canvas.current!, { type: "bar", data });
    return () => chart.destroy();
  }, []);
  return <div style={{ width: 400 }}><canvas ref={canvas} /></div>;
}`,
    check: paints(RED),
  },
  "papaparse reads quoted fields": {
    install: "papaparse@5.7.2 @types/papaparse@5.5.3",
    code: `import Papa from "papaparse";
export const Use = () => <p>{Papa.parse<{ city: string }>('n,city\\n1,"Porto, PT"', { header: true }).data[0]?.city}</p>;`,
    check: shows("Porto, PT"),
  },
  "clsx and tailwind-merge keep the last class": {
    install: "clsx@2.1.1 tailwind-merge@3.7.3",
    code: `import clsx from "clsx";
import { twMerge } from "tailwind-merge";
export const Use = () => <p>[{twMerge(clsx("p-2 font-bold", { "p-4": true, hidden: false }))}]</p>;`,
    check: shows("[font-bold p-4]"),
  },
  "@fontsource loads a font": {
    install: "@fontsource/inter@5.3.1 @fontsource-variable/fraunces@5.3.2",
    code: `import "@fontsource/inter/700.css";
import "@fontsource-variable/fraunces";
export const Use = () => <><p style={{ font: "700 20px Inter" }}>One</p><p style={{ fontFamily: "Fraunces Variable" }}>Two</p></>;`,
    check: (page) =>
      expect
        .poll(() =>
          page.evaluate(() =>
            [...document.fonts].flatMap((font) => (font.status === "loaded" ? font.family : [])).sort(),
          ),
        )
        .toEqual(["Fraunces Variable", "Inter"]),
  },
});

tryApp("a board", {
  "motion animates, and removes what has left": {
    install: "motion@15.0.2",
    code: `import { AnimatePresence, motion } from "motion/react";
import { useState } from "react";
export function Use() {
  const [isShown, setShown] = useState(true);
  return <><button type="button" onClick={() => setShown(false)}>Hide</button><AnimatePresence>
    {isShown && <motion.p key="card" initial={{ x: 0 }} animate={{ x: 80 }} exit={{ opacity: 0 }}>Card</motion.p>}
  </AnimatePresence></>;
}`,
    async check(page) {
      await expect(page.getByText("Card")).toHaveCSS("transform", "matrix(1, 0, 0, 1, 80, 0)");
      await page.getByRole("button").click();
      await draws("p", 0)(page);
    },
  },
  "@dnd-kit/core drags a card": {
    install: "@dnd-kit/core@6.3.1",
    code: `import { DndContext, useDraggable, useDroppable } from "@dnd-kit/core";
import { useState } from "react";
function Card() {
  const { setNodeRef, listeners, attributes } = useDraggable({ id: "card" });
  return <div ref={setNodeRef} {...listeners} {...attributes} style={{ height: 40 }}>Card</div>;
}
function Column() {
  return <div ref={useDroppable({ id: "done" }).setNodeRef} style={{ height: 200, marginTop: 100 }}>Column</div>;
}
export function Use() {
  const [place, setPlace] = useState("nowhere");
  return <DndContext onDragEnd={({ over }) => setPlace(String(over?.id))}><Card /><Column /><p>It is in {place}</p></DndContext>;
}`,
    async check(page) {
      await page.getByRole("button", { name: "Card" }).hover();
      await page.mouse.down();
      await page.mouse.move(640, 240, { steps: 10 });
      await expect(page.getByRole("status")).toContainText("over droppable area done");
      await page.mouse.up();
      await shows("It is in done")(page);
    },
  },
  "Radix's dialog traps the focus, and gives it back": {
    install: "@radix-ui/react-dialog@1.3.8",
    code: `import * as Dialog from "@radix-ui/react-dialog";
export const Use = () => (
  <Dialog.Root><Dialog.Trigger asChild><button type="button">Open</button></Dialog.Trigger><Dialog.Portal><Dialog.Overlay />
    <Dialog.Content><Dialog.Title>Rename</Dialog.Title><Dialog.Description>Choose a name</Dialog.Description>
      <input aria-label="Name" /><Dialog.Close>Close</Dialog.Close>
    </Dialog.Content>
  </Dialog.Portal></Dialog.Root>
);`,
    async check(page) {
      await page.getByRole("button", { name: "Open" }).click();
      const name = page.getByRole("dialog", { name: "Rename" }).getByLabel("Name", { exact: true });
      for (const focused of [name, page.getByRole("button", { name: "Close" }), name]) {
        await expect(focused).toBeFocused();
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Escape");
      await expect(page.getByRole("button", { name: "Open" })).toBeFocused();
    },
  },
  "Radix's menu follows the keyboard": {
    install: "@radix-ui/react-dropdown-menu@2.3.3",
    code: `import * as Menu from "@radix-ui/react-dropdown-menu";
import { useState } from "react";
export function Use() {
  const [chosen, choose] = useState("nothing");
  return <><Menu.Root><Menu.Trigger>More</Menu.Trigger><Menu.Portal><Menu.Content>
    {["Copy", "Delete"].map((name) => <Menu.Item key={name} onSelect={() => choose(name)}>{name}</Menu.Item>)}
  </Menu.Content></Menu.Portal></Menu.Root><p>You chose {chosen}</p></>;
}`,
    async check(page) {
      await page.getByRole("button", { name: "More" }).press("Enter");
      await expect(page.getByRole("menuitem", { name: "Copy" })).toBeFocused();
      await page.keyboard.press("ArrowDown");
      await expect(page.getByRole("menuitem", { name: "Delete" })).toBeFocused();
      await page.keyboard.press("Enter");
      await shows("You chose Delete")(page);
    },
  },
  "react-hook-form checks a field, and submits it": {
    install: "react-hook-form@7.94.0",
    code: `import { useState } from "react";
import { useForm } from "react-hook-form";
export function Use() {
  const { register, handleSubmit, formState } = useForm<{ name: string }>();
  const [saved, save] = useState("");
  return <form onSubmit={handleSubmit(({ name }) => save(name))}>
    <input aria-label="Name" {...register("name", { required: "Write a name" })} /><button type="submit">Save</button>
    <p>{formState.errors.name?.message ?? \`Saved \${saved}\`}</p>
  </form>;
}`,
    async check(page) {
      await page.getByRole("button").click();
      await shows("Write a name")(page);
      await page.getByLabel("Name").fill("Garden");
      await page.getByRole("button").click();
      await shows("Saved Garden")(page);
    },
  },
  "react-markdown renders a list": {
    install: "react-markdown@10.1.0",
    code: `import Markdown from "react-markdown";
export const Use = () => <Markdown>{"# Caf&eacute;\\n\\n- *one*\\n- two"}</Markdown>;`,
    async check(page) {
      await expect(page.getByRole("heading")).toHaveText("Café");
      await draws("li em", 1)(page);
    },
  },
});

const SERVER = `import { capsule, query } from "capsule/server";
import { addDays, format } from "date-fns";
import { marked } from "marked";
import { z } from "zod";

const Guest = z.object({ email: z.email(), seats: z.coerce.number().min(1) });
export default capsule({
  queries: {
    zod: query(() => \`\${Guest.parse({ email: "a@example.com", seats: "2" }).seats} \${Guest.safeParse({ email: "a", seats: 1 }).error?.issues[0]?.message}\`),
    dates: query(() => format(addDays(new Date(2024, 1, 28), 2), "EEEE d MMMM")),
    marked: query(() => marked.parse("**bold**", { async: false })),
  },
});
`;

const answerOf = (query: string) => `import { createClient } from "capsule/client";
import type app from "../server/index";
const { useQuery } = createClient<typeof app>();
export const Use = () => <p>{useQuery("${query}")}</p>;`;

tryApp(
  "a map, a scene and a server",
  {
    "leaflet lays out a map with its CSS": {
      install: "leaflet@1.9.4 @types/leaflet@1.9.23",
      code: `import L from "leaflet";
import "leaflet/dist/leaflet.css";
import { useEffect, useRef } from "react";
export function Use() {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const map = L.map(box.current!).setView([38.7, -9.1], 12);
    L.marker([38.7, -9.1]).addTo(map).bindPopup("Lisbon");
    return () => void map.remove();
  }, []);
  return <div ref={box} style={{ height: 300 }} />;
}`,
      async check(page) {
        await expect(page.locator(".leaflet-map-pane")).toHaveCSS("position", "absolute");
        await page.locator(".leaflet-marker-icon").click();
        await shows("Lisbon")(page);
        await expect(page.locator(".leaflet-marker-icon")).toHaveJSProperty("naturalWidth", 25);
      },
    },
    "three renders a cube": {
      install: "three@0.188.0 @types/three@0.188.0",
      code: `import { useEffect, useRef } from "react";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
export function Use() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const renderer = new THREE.WebGLRenderer({ canvas: canvas.current!, preserveDrawingBuffer: true });
    const camera = new THREE.PerspectiveCamera(50, 2);
    camera.position.z = 3;
    new OrbitControls(camera, renderer.domElement).update();
    const cube = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: "red" }));
    renderer.render(new THREE.Scene().add(cube), camera);
  }, []);
  return <canvas ref={canvas} />;
}`,
      check: paints(RED),
    },
    "zod parses in a handler": { install: "zod@4.6.7", code: answerOf("zod"), check: shows("2 Invalid email address") },
    "date-fns counts in a handler": {
      install: "date-fns@4.4.0",
      code: answerOf("dates"),
      check: shows("Friday 1 March"),
    },
    "marked renders in a handler": {
      install: "marked@18.4.4",
      code: answerOf("marked"),
      check: shows("<p><strong>bold</strong></p>"),
    },
  },
  { server: SERVER },
);
