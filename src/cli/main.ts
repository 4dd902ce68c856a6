import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runProgram } from "./machine.ts";

const USAGE = `Usage: capsule-builder [command] [options]

  start            Serves the builder on this computer, and prints its sign-in link (the default)
  new "<prompt>"   Has a running builder turn a prompt into a live app, and prints its URL
  doctor           Checks a builder

Each command takes --help and --json. --version prints the version.`;

/** Each loads on demand, since `new` needs no workerd. */
const COMMANDS = new Map<string, () => Promise<(args: string[]) => Promise<void>>>([
  ["start", async () => (await import("./start.ts")).start],
  ["new", async () => (await import("./new.ts")).newApp],
  ["doctor", async () => (await import("./doctor.ts")).doctor],
]);

await runProgram(async () => {
  const args = process.argv.slice(2);
  const [first = "-"] = args;
  if (args.includes("--version")) {
    const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    return console.log(args.includes("--json") ? JSON.stringify({ version }) : version);
  }
  if (first === "--help" || first === "-h") return console.log(`${USAGE}\n\n${(await import("./start.ts")).OPTIONS}`);
  const isNamed = !first.startsWith("-");
  const load = COMMANDS.get(isNamed ? first : "start");
  if (!load) throw new Error(`There is no command "${first}".\n\n${USAGE}`);
  await (await load())(args.slice(isNamed ? 1 : 0));
});
