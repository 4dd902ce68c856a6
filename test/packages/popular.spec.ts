// More of the most used packages, from the real registry. These find the kinds of code that linking gets wrong.
import { expect } from "@playwright/test";
import { clickShows, draws, paints, shows, tryApp, type Use } from "./app.ts";

/** A page that shows the value of an expression, which may be a promise. */
const gives = (install: string, imports: string, expression: string, text: string | RegExp): Use => ({
  install,
  code: `${imports}
import { useEffect, useState } from "react";
export function Use() {
  const [value, setValue] = useState("");
  useEffect(() => void Promise.resolve(${expression}).then((made) => setValue(String(made))), []);
  return <p>{value}</p>;
}`,
  check: shows(text),
});

const SLOW = { isSlow: true };

tryApp(
  "utilities",
  {
    lodash: gives(
      "lodash@4.18.1",
      'import _ from "lodash"; import chunk from "lodash/chunk";',
      '_.kebabCase("Two Words") + chunk([1, 2, 3], 2).length',
      "two-words2",
    ),
    "lodash-es": gives(
      "lodash-es@4.18.1",
      'import { groupBy } from "lodash-es";',
      'groupBy(["a", "bb", "c"], "length")[1]',
      "a,c",
    ),
    dayjs: gives(
      "dayjs@1.11.23",
      'import dayjs from "dayjs"; import relative from "dayjs/plugin/relativeTime"; import "dayjs/locale/pt"; dayjs.extend(relative);',
      'dayjs("2024-01-01").locale("pt").from("2024-01-04")',
      "há 3 dias",
    ),
    axios: gives("axios@1.23.0", 'import axios from "axios";', 'axios.get("/").then(({ status }) => status)', "200"),
    uuid: gives("uuid@14.0.3", 'import { v4, validate } from "uuid";', "validate(v4())", "true"),
    nanoid: gives("nanoid@6.0.2", 'import { nanoid } from "nanoid";', "nanoid()", /^[\w-]{21}$/),
    immer: gives(
      "immer@11.2.26",
      'import { produce } from "immer";',
      "produce([1], (list) => void list.push(2))",
      "1,2",
    ),
    d3: gives(
      "d3@7.9.2",
      'import * as d3 from "d3";',
      '[d3.format(".2s")(42e6), d3.scaleLinear([0, 10], [0, 50])(4), typeof d3.select("main").transition]',
      "42M,20,function",
    ),
    "class-variance-authority": gives(
      "class-variance-authority@0.7.1",
      'import { cva } from "class-variance-authority";',
      'cva("button", { variants: { size: { small: "tiny" } } })({ size: "small" })',
      "button tiny",
    ),
    "fuse.js": gives(
      "fuse.js@7.5.0",
      'import Fuse from "fuse.js";',
      'new Fuse(["garden", "kitchen"]).search("kichen")[0].item',
      "kitchen",
    ),
    luxon: gives(
      "luxon@3.7.2",
      'import { DateTime } from "luxon";',
      'DateTime.fromISO("2024-06-01T12:00Z").setZone("Asia/Tokyo").toFormat("HH:mm")',
      "21:00",
    ),
    yup: gives(
      "yup@1.7.1",
      'import * as yup from "yup";',
      "yup.object({ age: yup.number().min(18) }).validate({ age: 3 }).catch(({ message }) => message)",
      "age must be greater than or equal to 18",
    ),
  },
  SLOW,
);

tryApp(
  "documents",
  {
    qrcode: gives(
      "qrcode@1.5.4",
      'import QRCode from "qrcode";',
      'QRCode.toDataURL("hello")',
      /^data:image\/png;base64,.{200}/,
    ),
    jspdf: gives(
      "jspdf@4.2.1",
      'import { jsPDF } from "jspdf";',
      'new jsPDF().text("Invoice", 10, 10).output()',
      /^%PDF-.*\(Invoice\)/s,
    ),
    dompurify: gives(
      "dompurify@3.5.2",
      'import purify from "dompurify";',
      "purify.sanitize('<b onclick=\"x()\">bold</b>')",
      "<b>bold</b>",
    ),
    "highlight.js": gives(
      "highlight.js@11.13.0",
      'import hljs from "highlight.js"; import "highlight.js/styles/github.css";',
      'hljs.highlight("const a", { language: "js" }).value',
      '<span class="hljs-keyword">const</span>',
    ),
    katex: gives(
      "katex@0.19.4",
      'import katex from "katex"; import "katex/dist/katex.min.css";',
      'katex.renderToString("x^2")',
      "<msup><mi>x</mi><mn>2</mn></msup>",
    ),
    "canvas-confetti": gives(
      "canvas-confetti@1.9.4",
      'import confetti from "canvas-confetti";',
      'confetti({ ticks: 5 }).then(() => "Fallen")',
      "Fallen",
    ),
    tiptap: {
      install: "@tiptap/react@3.35.3 @tiptap/starter-kit@3.35.3 @tiptap/pm@3.35.3",
      code: `import { EditorContent, useEditor } from "@tiptap/react";
import StarterKit from "@tiptap/starter-kit";
export const Use = () => <EditorContent editor={useEditor({ extensions: [StarterKit], immediatelyRender: false })} />;`,
      async check(page) {
        await page.locator(".tiptap").pressSequentially("# Title");
        await expect(page.getByRole("heading")).toHaveText("Title");
      },
    },
  },
  SLOW,
);

tryApp(
  "state",
  {
    zustand: {
      install: "zustand@5.1.1",
      code: `import { create } from "zustand";
const useCount = create((set) => ({ count: 0, add: () => set({ count: 1 }) }));
export const Use = () => <button onClick={useCount((state) => state.add)}>Add {useCount((state) => state.count)}</button>;`,
      check: clickShows("Add", "Add 1"),
    },
    jotai: {
      install: "jotai@3.0.2",
      code: `import { atom, useAtomValue, useSetAtom } from "jotai";
const count = atom(0);
const double = atom((get) => 2 * get(count));
export function Use() {
  const set = useSetAtom(count);
  return <button onClick={() => set(4)}>Set {useAtomValue(double)}</button>;
}`,
      check: clickShows("Set", "Set 8"),
    },
    "@tanstack/react-query": {
      install: "@tanstack/react-query@5.109.0",
      code: `import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
const client = new QueryClient();
const Answer = () => <p>{useQuery({ queryKey: ["answer"], queryFn: async () => "Fetched" }).data}</p>;
export const Use = () => <QueryClientProvider client={client}><Answer /></QueryClientProvider>;`,
      check: shows("Fetched"),
    },
    "@tanstack/react-table": {
      install: "@tanstack/react-table@9.3.1",
      code: `import { createSortedRowModel, rowSortingFeature, tableFeatures, useTable } from "@tanstack/react-table";
const features = tableFeatures({ rowSortingFeature, sortedRowModel: createSortedRowModel() });
const [columns, data] = [[{ accessorKey: "n" }], [{ n: 2 }, { n: 3 }, { n: 1 }]];
export function Use() {
  const table = useTable({ features, columns, data });
  const sort = () => table.setSorting([{ id: "n", desc: false }]);
  return <button onClick={sort}>Sort {table.getRowModel().rows.map((row) => row.getValue("n")).join("")}</button>;
}`,
      check: clickShows("Sort", "Sort 123"),
    },
    "react-router-dom": {
      install: "react-router-dom@7.18.8",
      code: `import { createMemoryRouter, RouterProvider, useLoaderData, useNavigate } from "react-router-dom";
function Home() {
  const navigate = useNavigate();
  return <button onClick={() => navigate("/rooms/7")}>Go</button>;
}
const Room = () => <p>Room {useLoaderData()} <button>Go</button></p>;
const router = createMemoryRouter([{ path: "/", Component: Home }, { path: "/rooms/:id", Component: Room, loader: ({ params }) => params.id }]);
export const Use = () => <RouterProvider router={router} />;`,
      check: clickShows("Go", "Room 7"),
    },
  },
  SLOW,
);

tryApp(
  "components",
  {
    "framer-motion": {
      install: "framer-motion@15.0.3",
      code: `import { motion } from "framer-motion";
export const Use = () => <motion.p initial={{ opacity: 0 }} animate={{ opacity: 0.5 }}>Card</motion.p>;`,
      check: (page) => expect(page.getByText("Card")).toHaveCSS("opacity", "0.5"),
    },
    sonner: {
      install: "sonner@2.0.8",
      code: `import { Toaster, toast } from "sonner";
export const Use = () => <><button onClick={() => toast.success("All saved")}>Keep</button><Toaster /></>;`,
      check: clickShows("Keep", "All saved"),
    },
    cmdk: {
      install: "cmdk@1.1.1",
      code: `import { Command } from "cmdk";
export const Use = () => <Command><Command.Input /><Command.List><Command.Item>Apple</Command.Item><Command.Item>Pear</Command.Item></Command.List></Command>;`,
      async check(page) {
        await page.getByRole("combobox").fill("pea");
        await expect(page.getByRole("option")).toHaveText(["Pear"]);
      },
    },
    "react-day-picker": {
      install: "react-day-picker@10.0.2",
      code: `import { useState } from "react";
import { DayPicker } from "react-day-picker";
import "react-day-picker/style.css";
export function Use() {
  const [day, setDay] = useState();
  return <DayPicker mode="single" defaultMonth={new Date(2024, 1)} selected={day} onSelect={setDay} footer={"Day " + day?.getDate()} />;
}`,
      check: clickShows("February 29th", "Day 29"),
    },
    "embla-carousel-react": {
      install: "embla-carousel-react@8.6.0",
      code: `import useCarousel from "embla-carousel-react";
export function Use() {
  const [ref, carousel] = useCarousel();
  return <><div ref={ref} style={{ overflow: "hidden" }}><div style={{ display: "flex" }}>
    {["One", "Two"].map((name) => <p style={{ flex: "0 0 100%" }}>{name}</p>)}
  </div></div>{carousel && <button onClick={() => carousel.scrollNext()}>Next</button>}</>;
}`,
      async check(page) {
        await page.getByRole("button").click();
        await expect(page.getByText("Two")).toBeInViewport({ ratio: 0.9 });
      },
    },
    "react-icons": {
      install: "react-icons@5.7.0",
      code: `import { FaBeer } from "react-icons/fa";
import { MdHome } from "react-icons/md";
export const Use = () => <p><FaBeer /><MdHome /></p>;`,
      check: draws("svg:has(path)", 2),
    },
    "@headlessui/react": {
      install: "@headlessui/react@2.2.10",
      code: `import { Listbox, ListboxButton, ListboxOption, ListboxOptions } from "@headlessui/react";
import { useState } from "react";
export function Use() {
  const [fruit, setFruit] = useState("Apple");
  return <Listbox value={fruit} onChange={setFruit}><ListboxButton>Eat {fruit}</ListboxButton>
    <ListboxOptions anchor="bottom">{["Apple", "Pear"].map((name) => <ListboxOption value={name}>{name}</ListboxOption>)}</ListboxOptions>
  </Listbox>;
}`,
      async check(page) {
        await page.getByRole("button").click();
        await page.getByRole("option", { name: "Pear" }).click();
        await shows("Eat Pear")(page);
      },
    },
    "react-chartjs-2": {
      install: "react-chartjs-2@6.0.1 chart.js@4.6.4",
      code: `import "chart.js/auto";
import { Bar } from "react-chartjs-2";
const data = { labels: ["Monday"], datasets: [{ label: "Sold", data: [5], backgroundColor: "red" }] };
export const Use = () => <div style={{ width: 400 }}><Bar data={data} /></div>;`,
      check: paints([255, 0, 0, 255]),
    },
    "react-leaflet": {
      install: "react-leaflet@5.0.0 leaflet@1.9.4",
      code: `import "leaflet/dist/leaflet.css";
import { CircleMarker, MapContainer, Popup } from "react-leaflet";
export const Use = () => (
  <MapContainer center={[38.7, -9.1]} zoom={12} style={{ height: 300 }}>
    <CircleMarker center={[38.7, -9.1]} radius={20}><Popup>Lisbon</Popup></CircleMarker>
  </MapContainer>
);`,
      async check(page) {
        await page.locator("path.leaflet-interactive").click();
        await shows("Lisbon")(page);
      },
    },
  },
  SLOW,
);
