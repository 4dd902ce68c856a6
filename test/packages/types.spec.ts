// Code as it is written for React, against real packages' types. Each sample marks its mistakes with `@ts-expect-error`,
// so a type that has become `any` fails it too.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { BLANK_SERVER, test } from "./app.ts";

const SAMPLES = join(import.meta.dirname, "samples");
const read = (path: string) => readFileSync(join(SAMPLES, path), "utf8");
const VERSIONS: Record<string, string> = JSON.parse(read("versions.json"));

function installFor(texts: string[]): string {
  const imports = texts.flatMap((text) => [...text.matchAll(/(?:from|import) "((?:@[^/"]+\/)?[^/"]+)/g)]);
  const names = new Set(imports.flatMap(([, name = ""]) => [name, `@types/${name}`]));
  return `npm install ${[...names].flatMap((name) => (VERSIONS[name] ? `${name}@${VERSIONS[name]}` : [])).join(" ")}`;
}

const SERVER = `import { capsule, mutation } from "capsule/server";
import { Booking } from "../client/data";
export default capsule({ mutations: { book: mutation((_ctx, input: Booking) => Booking.parse(input)) } });`;

const MISTAKES = `import { createClient } from "capsule/client";
import { Chekc } from "lucide-react";
import * as Dialog from "@radix-ui/react-dialog";
import { XAxis } from "recharts";
import type app from "../server/index";
const { useMutation } = createClient<typeof app>();
export const useBook = async () => (await useMutation("book")({ name: "", email: "", seats: 1, kind: "day" })).seat;
export const Wrong = () => <Dialog.Body><Chekc /><XAxis hide="yes" /></Dialog.Body>;`;

const appOf = (samples: Record<string, string>, server = BLANK_SERVER) => ({
  "server/index.ts": server,
  "client/index.tsx": "export const App = () => <p>Hello</p>;",
  ...Object.fromEntries(Object.entries(samples).map(([name, text]) => [`client/${name}`, text])),
});

const samplesIn = (folder: string) =>
  Object.fromEntries(readdirSync(join(SAMPLES, folder)).map((name) => [name, read(join(folder, name))]));

test("checks one app with all the promised packages, and words its mistakes plainly", async ({ product }) => {
  const samples = samplesIn("named");
  const project = await product.owner.createProject({ files: appOf(samples, SERVER) });
  await project.run(installFor(Object.values(samples)));
  expect(JSON.parse((await project.exec("lint --json")).stdout).diagnostics).toEqual([]);

  await project.write({ "client/mistakes.tsx": MISTAKES });
  const { stdout } = await project.exec("lint");
  expect(stdout).toContain(`'"lucide-react"' has no exported member named 'Chekc'. Did you mean 'Check'?`);
  expect(stdout).toMatch(/Property 'seat' does not exist on type '\{ name: string;.*Did you mean 'seats'\?/);
  expect(stdout).toContain(`Property 'Body' does not exist on type 'typeof import("@radix-ui/react-dialog")'`);
  expect(stdout).toContain("Type 'string' is not assignable to type 'boolean | undefined'");
});

for (const [name, text] of Object.entries(samplesIn("popular"))) {
  test(`checks ${name}`, { tag: "@slow" }, async ({ product }) => {
    const project = await product.owner.createProject({ files: appOf({ [name]: text }) });
    await project.run(installFor([text]));
    expect(JSON.parse((await project.exec("lint --json")).stdout).diagnostics).toEqual([]);
  });
}
