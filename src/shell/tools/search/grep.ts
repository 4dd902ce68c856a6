import { posix } from "node:path";
import { REFUSED_EXIT_CODE, ToolError, Unsupported } from "../errors.ts";
import { globOf } from "../regex/glob.ts";
import { Regex } from "../regex/regex.ts";
import { type Run, tool } from "../tool.ts";
import { filesBelow } from "../walk.ts";
import { patternsOf, type Search, Searcher } from "./searcher.ts";

const FLAGS = `E,extended-regexp F,fixed-strings G,basic-regexp P,perl-regexp e,regexp= f,file= i,y,ignore-case
  no-ignore-case w,word-regexp x,line-regexp v,invert-match c,count l,files-with-matches L,files-without-match
  q,quiet,silent s,no-messages o,only-matching m,max-count= n,line-number b,byte-offset H,with-filename h,no-filename
  A,after-context= B,before-context= C,context= # group-separator= no-group-separator r,recursive
  R,dereference-recursive include= exclude= exclude-dir= I a,text binary-files= U,binary z,null-data Z,null label=
  color,colour=? line-buffered d,directories=`;

const DIALECTS = { E: "extended", F: "fixed", G: "basic", P: "perl" } as const;

async function searchOf(run: Run, implied: keyof typeof DIALECTS): Promise<Search> {
  const { flags } = run;
  if (flags.value("color") === "always") throw new Unsupported("--color=always");
  if (flags.values("d").some((action) => action !== "skip"))
    throw new Unsupported("-d with anything but skip", "Use -r.");
  const patterns = await patternsOf(run);
  if (!patterns) throw new ToolError("no pattern given");
  const dialect = DIALECTS[(["E", "F", "G", "P"] as const).find((key) => flags.has(key)) ?? implied];
  const whole = flags.has("x") ? "text" : flags.has("w") ? "word" : undefined;
  const ignoresCase = flags.lastOf("i", "no-ignore-case") === "i";
  const warn = (message: string) => run.warn(message);
  const context = flags.count("C", "#") ?? 0;
  const separator = flags.has("no-group-separator") ? undefined : (flags.value("group-separator") ?? "--");
  const listed = flags.lastOf("l", "L");
  return {
    regex: new Regex(patterns, { dialect, whole, ignoresCase, dotSkipsNewline: dialect === "perl", warn }, run.work),
    report: flags.has("q")
      ? "nothing"
      : listed === "l"
        ? "name"
        : listed
          ? "nameIfNone"
          : flags.has("c")
            ? "count"
            : "lines",
    inverts: flags.has("v"),
    limit: /^-\d+$/.test(flags.value("m") ?? "") ? Infinity : (flags.count("m") ?? Infinity),
    around: flags.has("A", "B", "C", "#")
      ? { before: flags.count("B") ?? context, after: flags.count("A") ?? context, separator }
      : undefined,
    eachMatch: flags.has("o") ? "alone" : undefined,
    showsNames: await showsNames(run),
    showsNumbers: flags.has("n"),
    showsOffsets: flags.has("b"),
    endsNamesWithNul: flags.has("Z"),
    lineEnd: flags.has("z") ? "\0" : "\n",
  };
}

async function showsNames(run: Run): Promise<boolean> {
  const { flags } = run;
  if (flags.has("H", "h")) return flags.lastOf("H", "h") === "H";
  return (
    flags.operands.length > 1 ||
    (flags.has("r", "R") && Boolean((await run.stat(flags.operands[0] ?? "."))?.isDirectory))
  );
}

async function* filesOf(run: Run): AsyncGenerator<string> {
  const { flags, work } = run;
  const globs = (...keys: string[]) =>
    flags.given
      .filter(({ key }) => keys.includes(key))
      .map(({ key, value }) => ({ key, glob: globOf(value.replace(/\/$/, ""), work) }));
  const [files, folders] = [globs("include", "exclude"), globs("exclude-dir")];
  // The last glob that matches decides. Where none does, a first --include means that the rest is left out.
  const wantsFile = (...names: string[]) => {
    const decisive = files.findLast(({ glob }) => names.some((name) => glob.test(name)));
    return decisive ? decisive.key === "include" : files[0]?.key !== "include";
  };
  const wantsFolder = (name: string) => !folders.some(({ glob }) => glob.test(name));
  const isRecursive = flags.has("r", "R");
  const walk = async function* (folder: string) {
    const entries = filesBelow(run, folder, {
      followsLinks: flags.has("R"),
      wants: ({ name, stat }) => (stat.isDirectory ? wantsFolder(name) : wantsFile(name)),
    });
    for await (const { path } of entries) yield path;
  };
  if (flags.operands.length === 0) yield* isRecursive ? walk("") : ["-"];
  for (const name of flags.operands) {
    const stat = await run.stat(name);
    if (isRecursive && stat?.isDirectory) yield* wantsFolder(name) ? walk(name) : [];
    else if (stat?.isDirectory && flags.has("d")) continue;
    else if (!stat || wantsFile(name, posix.basename(name))) yield name;
  }
}

const grepNamed = (name: string, implied: keyof typeof DIALECTS) =>
  tool({
    name,
    flags: FLAGS,
    errorCode: REFUSED_EXIT_CODE,
    async run(run) {
      const { flags } = run;
      const searcher = new Searcher(await searchOf(run, implied), run);
      const binaries = flags.has("a") ? "text" : flags.has("I") ? "without-match" : flags.value("binary-files");
      for await (const file of filesOf(run)) {
        const bytes = flags.has("s")
          ? await run
              .readBytes(file)
              .catch((error) => (error instanceof Unsupported ? Promise.reject(error) : undefined))
          : await run.attempt(file, () => run.readBytes(file));
        if (bytes === undefined) {
          run.exitCode = REFUSED_EXIT_CODE;
          continue;
        }
        const shown = file === "-" ? (flags.value("label") ?? "(standard input)") : file;
        const isBinary = binaries !== "text" && !flags.has("z") && bytes.includes("\0");
        const onBinary = isBinary ? () => run.warn(`${shown}: binary file matches`) : undefined;
        await searcher.search(shown, isBinary && binaries === "without-match" ? "" : bytes, onBinary);
        if (searcher.hasFound && flags.has("q")) break;
      }
      run.exitCode = searcher.hasFound && flags.has("q") ? 0 : run.exitCode || Number(!searcher.hasFound);
    },
  });

export const GREPS = [grepNamed("grep", "G"), grepNamed("egrep", "E"), grepNamed("fgrep", "F")];
