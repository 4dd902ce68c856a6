// The fixture holds the options and settings that release 0.1.0 took.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Settings } from "../../src/protocol/settings.ts";
import { runProgram } from "../support/program.ts";

const { programs, settings } = JSON.parse(readFileSync("test/released/0.1.0/commands.json", "utf8"));

// Options are parsed strictly before `--help` is looked at, so one that has gone or has changed its kind fails.
it.each(Object.entries(programs))("%s takes its released options", async (program, options) => {
  const run = (...args) => runProgram([process.execPath, ...program.split(" "), ...args, "--help"]);
  expect(await run(...options)).toMatchObject({ code: 0, stdout: expect.stringContaining("--data") });
  expect(await run("--data=folder", "--gone")).toMatchObject({ code: 1, output: expect.stringContaining("--gone") });
});

it("has every released setting, and demands none", () => {
  expect(Object.keys(Settings.shape)).toEqual(expect.arrayContaining(settings));
  expect(Settings.safeParse({}).success).toBe(true);
});
