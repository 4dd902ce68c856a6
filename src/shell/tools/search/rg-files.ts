import { posix } from "node:path";
import { Unsupported } from "../errors.ts";
import { globOf } from "../regex/glob.ts";
import type { Run } from "../tool.ts";
import { type Entry, filesBelow } from "../walk.ts";

const TYPES = new Map(
  Object.entries({
    ts: "ts tsx cts mts",
    typescript: "ts tsx cts mts",
    js: "js jsx cjs mjs vue",
    json: "json sarif",
    jsonl: "jsonl",
    css: "css scss",
    html: "html htm ejs",
    md: "md markdown mdx",
    markdown: "md markdown mdx",
    txt: "txt",
    csv: "csv",
    svg: "svg",
    xml: "xml",
    yaml: "yaml yml",
    toml: "toml",
    sh: "sh bash",
    sql: "sql",
    py: "py pyi",
    go: "go",
    rust: "rs",
    c: "c h",
    cpp: "cpp cc cxx hpp hh hxx h",
    java: "java",
    lua: "lua",
    php: "php phtml php3 php4 php5",
  }),
);

interface Rule {
  isNegated: boolean;
  matches(path: string, isFolder: boolean): boolean;
}

/** A line of a .gitignore in `folder`. Paths are absolute. */
function ruleOf(line: string, folder: string, run: Run, ignoresCase = false): Rule {
  const pattern = line.replace(/^!/, "").replace(/\/$/, "");
  const glob = globOf(pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`, run.work, {
    byFolder: true,
    ignoresCase,
  });
  return {
    isNegated: line.startsWith("!"),
    matches: (path, isFolder) => (isFolder || !line.endsWith("/")) && glob.test(posix.relative(folder, path)),
  };
}

function endingsOf(types: string[]): string[] {
  return types.flatMap((type) => {
    const endings = TYPES.get(type)?.split(" ");
    if (!endings)
      throw new Unsupported(`the file type ${type}`, `Use -g '*.${type}', or one of: ${[...TYPES.keys()].join(" ")}`);
    return endings.map((ending) => `.${ending}`);
  });
}

/** Gives a function that lists the files which rg searches below a folder. */
export function fileFinder(run: Run): (folder: string) => AsyncGenerator<Entry> {
  const { flags, context } = run;
  const globs = flags.given
    .filter(({ key }) => key === "g" || key === "iglob")
    .map(({ key, value }) => ruleOf(value, context.cwd, run, key === "iglob" || flags.has("glob-case-insensitive")));
  const [wanted, unwanted] = [endingsOf(flags.values("t")), endingsOf(flags.values("T"))];
  const unrestricted = flags.values("u").length;
  const maxDepth = flags.count("d") ?? Infinity;
  const ownLists = flags.has("no-ignore-dot") ? [] : [".ignore", ".rgignore"];
  const known = new Map<string, { rules: Rule[]; isInGit: boolean }>();

  async function ignoredIn(folder: string): Promise<{ rules: Rule[]; isInGit: boolean }> {
    const cached = known.get(folder);
    if (cached) return cached;
    const outer = folder === "/" ? { rules: [], isInGit: false } : await ignoredIn(posix.dirname(folder));
    const isInGit = outer.isInGit || Boolean(await run.stat(posix.join(folder, ".git")));
    const rules = [...outer.rules];
    for (const name of [...(isInGit && !flags.has("no-ignore-vcs") ? [".gitignore"] : []), ...ownLists]) {
      const path = posix.join(folder, name);
      const lines = (await run.stat(path))?.isFile ? (await run.read(path)).split("\n").map((line) => line.trim()) : [];
      for (const line of lines) if (line && !line.startsWith("#")) rules.push(ruleOf(line, folder, run));
    }
    known.set(folder, { rules, isInGit });
    return { rules, isInGit };
  }

  async function wants({ path, name, stat, depth }: Entry): Promise<boolean> {
    const absolute = run.path(path);
    const decisive = (rules: Rule[]) => rules.findLast((rule) => rule.matches(absolute, stat.isDirectory));
    if (depth > maxDepth) return false;
    const glob = decisive(globs);
    if (glob) return !glob.isNegated;
    if (stat.isFile && globs.some(({ isNegated }) => !isNegated)) return false;
    const ignore =
      unrestricted > 0 || flags.has("no-ignore")
        ? undefined
        : decisive((await ignoredIn(posix.dirname(absolute))).rules);
    if (ignore && !ignore.isNegated) return false;
    const isOf = (endings: string[]) => endings.some((ending) => name.endsWith(ending));
    if (stat.isFile && isOf(unwanted)) return false;
    if (stat.isFile && wanted.length > 0) return isOf(wanted);
    return ignore !== undefined || !name.startsWith(".") || unrestricted > 1 || flags.has("hidden");
  }

  return (folder) => filesBelow(run, folder, { followsLinks: flags.has("L"), wants });
}
