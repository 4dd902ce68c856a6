import { install, listPackages, viewPackage } from "../../operations/packages.ts";
import { parseRequest } from "../../packages/specs.ts";
import { ApiError } from "../../protocol/errors.ts";
import { projectCommand } from "../command.ts";

/** Each asks for what always holds here, or for output that there is none of. */
const HARMLESS =
  `--save -S --no-audit --no-fund --no-progress --no-color --ignore-scripts --silent -s --quiet -q --verbose
  --prefer-offline --prefer-online --package-lock-only --production --no-optional --yes -y --long`.split(/\s+/);
const HARMLESS_WITH_VALUE = ["--loglevel", "--omit", "--include", "--audit", "--fund", "--progress"];

const INSTEAD = {
  "run run-script start dev serve exec x create":
    "Scripts and packages' programs cannot run here. Use `build` to update Preview, `lint` for types, `tests`, and `browse` to try the app",
  "test t": "Use `tests`",
  "update up upgrade outdated": "Use `npm view NAME version`, and `npm install NAME@latest`",
  "search find": "There is no search. /docs/packages.md has good choices, and `npm view NAME` describes a package",
};

const refusal = (message: string) => new ApiError("bad_request", message);

export const npmCommand = projectCommand({
  name: "npm",
  usage: "install [name[@range]]... [-D] [-E] | uninstall <name>... | ci | ls [--all] | view <name> [field]...",
  help: [
    "install    Adds packages to package.json and package-lock.json. With no name, installs what package.json lists.",
    "           -D saves a devDependency, -E the exact version, and --dry-run nothing.",
    "           --legacy-peer-deps accepts peers whose versions do not go together, and --force a main file for Node too.",
    "uninstall  Removes packages.",
    "ci         Downloads what the lock file names, and fails if package.json differs from it.",
    "ls         Lists the project's packages. --all adds those that they need.",
    "view       Describes a package in the registry.",
    "No script runs, and there is no node_modules folder. /docs/packages.md says which packages suit an app.",
  ].join("\n"),
  flags: {
    ...Object.fromEntries(HARMLESS.map((flag) => [flag, Boolean])),
    ...Object.fromEntries(HARMLESS_WITH_VALUE.map((flag) => [flag, String])),
    "--save-dev": Boolean,
    "--save-prod": Boolean,
    "--save-optional": Boolean,
    "--save-exact": Boolean,
    "--legacy-peer-deps": Boolean,
    "--dry-run": Boolean,
    "--global": Boolean,
    "--all": Boolean,
    "--version": Boolean,
    "-v": "--version",
    "--depth": Number,
    "--force": Boolean,
    "-f": "--force",
    "--dev": "--save-dev",
    "-D": "--save-dev",
    "-P": "--save-prod",
    "-O": "--save-optional",
    "-E": "--save-exact",
    "-g": "--global",
    "-a": "--all",
  },
  maxArguments: 100,
  async run({ project, args, signal }) {
    const [action = "", ...words] = args._;
    const is = (names: string) => names.split(" ").includes(action);
    const [first, ...rest] = words;
    const isDry = args["--dry-run"];
    if (args["--global"]) throw refusal("There are no global packages, and no package's program can run. Leave out -g");

    if (is("install i in add")) {
      const other = args["--save-optional"] ? "optionalDependencies" : args["--save-prod"] ? "dependencies" : undefined;
      const section = args["--save-dev"] ? "devDependencies" : other;
      const allowances = { allowsClashes: args["--legacy-peer-deps"] ?? args["--force"], allowsNode: args["--force"] };
      const add = words.map(parseRequest);
      return install(project, { add, section, isExact: args["--save-exact"], isDry, ...allowances }, signal);
    }
    if (is("uninstall un remove rm r")) {
      if (!first) throw refusal(`Give a name: npm ${action} NAME`);
      return install(project, { remove: words.map((word) => parseRequest(word).name), isDry }, signal);
    }
    if (is("ci clean-install")) {
      if (first) throw refusal("ci takes no names. Use `npm install NAME`");
      return install(project, { isFrozen: true }, signal);
    }
    if (is("ls list ll la")) return listPackages(project, words, args["--all"] || Boolean(args["--depth"]));
    if (is("view info show v")) {
      if (!first) throw refusal(`Give a name: npm ${action} NAME`);
      return viewPackage(project, parseRequest(first), rest, signal);
    }
    if (args["--version"]) return { ok: true, text: "This is the builder's own npm. See npm --help.", data: {} };
    if (is("init")) return { ok: true, text: "`npm install NAME` makes package.json when it is needed.", data: {} };
    const [, advice] = Object.entries(INSTEAD).find(([names]) => is(names)) ?? [];
    throw refusal(advice ?? "Use install, uninstall, ci, ls or view");
  },
});
