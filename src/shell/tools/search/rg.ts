import { literalOf, type Pipeline, wordOf } from "../../syntax.ts";
import { REFUSED_EXIT_CODE, ToolError, Unsupported } from "../errors.ts";
import { type Match, Regex } from "../regex/regex.ts";
import { withoutBom } from "../strings.ts";
import { HAS_INPUT, type Run, tool } from "../tool.ts";
import { fileFinder } from "./rg-files.ts";
import { patternsOf, type Search, Searcher } from "./searcher.ts";

const FLAGS = `e,regexp= f,file= F,fixed-strings P,pcre2 i,ignore-case s,case-sensitive S,smart-case w,word-regexp
  x,line-regexp v,invert-match U,multiline multiline-dotall c,count count-matches include-zero l,files-with-matches
  files-without-match files q,quiet o,only-matching r,replace= m,max-count= n,line-number N,no-line-number column
  no-column   vimgrep b,byte-offset H,with-filename I,no-filename heading no-heading 0,null A,after-context= B,before-context=
  C,context= context-separator= no-context-separator g,glob= iglob= t,type= T,type-not= hidden,. no-ignore
  no-ignore-vcs no-ignore-dot glob-case-insensitive u,unrestricted d,max-depth,maxdepth= L,follow a,text sort= sort-files color= no-messages no-config
  M,max-columns= trim line-buffered j,threads= stdin`;

const MAY_SEARCH_BINARIES = /^(?:-[a-zA-Z]*[auz]|--(?:text|unrestricted|search-zip|pre)\b)/;

const APPROXIMATED = [
  "--(json|stats|passthru|search-zip|type-(list|add|clear)|pre|pre-glob|ignore-file|max-filesize)",
  "-z|-U with -c, -m or columns|-o with context",
  "the file type (all|bat|clojure|docker|graphql|ini|kotlin|make|perl|proto|ps|rb|rst|scala|tex|tf|zig)",
];

/** rg searches the current folder unless it is given input, and a command cannot tell empty input from none. */
export function tellRgOfItsInput({ commands }: Pipeline): void {
  for (const [index, command] of commands.entries()) {
    if (command.type !== "SimpleCommand" || literalOf(command.name) !== "rg") continue;
    if (index > 0 || command.redirections.some(({ operator }) => operator.startsWith("<")))
      command.args.unshift(wordOf(HAS_INPUT));
  }
}

function refuseRareMixes({ flags }: Run): void {
  if (flags.value("color") === "always") throw new Unsupported("--color=always");
  if (!["path", "none"].includes(flags.value("sort") ?? "path")) throw new Unsupported(`--sort=${flags.value("sort")}`);
  if (flags.has("U") && flags.has("r")) throw new Unsupported("-U with -r", "To replace across lines, use sed -z.");
  if (flags.has("U") && flags.has("c", "count-matches", "m", "vimgrep", "column"))
    throw new Unsupported("-U with -c, -m or columns");
  if (flags.has("M") && flags.has("o", "r", "column", "vimgrep")) throw new Unsupported("-M with -o, -r or columns");
  if (flags.has("o") && flags.has("v")) throw new Unsupported("-o with -v");
  if (flags.has("o") && flags.has("A", "B", "C")) throw new Unsupported("-o with context");
}

async function regexOf(run: Run): Promise<Regex> {
  const { flags } = run;
  const patterns = await patternsOf(run);
  if (!patterns) throw new ToolError("no pattern given");
  const isFixed = flags.has("F");
  const unescaped = patterns.map((pattern) => (isFixed ? pattern : pattern.replace(/\[\^[^\]]{0,200}\]|\\[^n]/g, "")));
  if (!isFixed && !flags.has("U", "P") && unescaped.some((pattern) => pattern.includes("\\n"))) {
    throw new ToolError("the literal '\\n' is not allowed in a regex. Use -U to match across lines");
  }
  const casing = flags.lastOf("i", "s", "S");
  const options = {
    dialect: isFixed ? "fixed" : "perl",
    strictBraces: !flags.has("P"),
    ignoresCase: casing === "i" || (casing === "S" && !unescaped.some((pattern) => /\p{Lu}/u.test(pattern))),
    multiline: true,
    dotSkipsNewline: !flags.has("multiline-dotall"),
    whole: flags.has("x") ? "line" : flags.has("w") ? "word" : undefined,
  } as const;
  return new Regex(patterns, options, run.work);
}

function reportOf({ flags }: Run): Search["report"] {
  if (flags.has("q")) return "nothing";
  if (flags.has("count-matches") || (flags.has("c") && flags.has("o"))) return "matchCount";
  return flags.has("c") ? "count" : flags.has("l") ? "name" : flags.has("files-without-match") ? "nameIfNone" : "lines";
}

function searchOf(run: Run, regex: Regex, hasSeveralFiles: boolean): Search {
  const { flags } = run;
  const [before = 0, after = 0] = ["B", "A"].map((key) => flags.count(key, "C"));
  const separator = flags.has("no-context-separator") ? undefined : (flags.value("context-separator") ?? "--");
  const showsColumns = (flags.lastOf("column", "vimgrep", "no-column") ?? "no-column") !== "no-column";
  const template = flags.value("r");
  const replacement = ({ groups }: Match) =>
    (template ?? "").replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare, braced) => {
      const name = bare ?? braced;
      return name === undefined ? "$" : (groups[regex.names.get(name) ?? Number(name)] ?? "");
    });
  return {
    regex,
    report: reportOf(run),
    inverts: flags.has("v"),
    limit: flags.count("m") ?? Infinity,
    around: before + after > 0 ? { before, after, separator } : undefined,
    eachMatch: flags.has("o") ? "alone" : flags.has("vimgrep") ? "inLine" : undefined,
    showsNames: flags.has("H", "I", "vimgrep") ? flags.lastOf("H", "I") !== "I" : hasSeveralFiles,
    showsNumbers: (flags.lastOf("n", "N", "vimgrep", ...(showsColumns ? ["column"] : [])) ?? "N") !== "N",
    showsOffsets: flags.has("b"),
    showsColumns,
    hasHeadings: flags.lastOf("heading", "no-heading") === "heading",
    hidesZero: !flags.has("include-zero"),
    spansLines: flags.has("U"),
    endsNamesWithNul: flags.has("0"),
    trims: flags.has("trim"),
    maxBytes: flags.count("M") || undefined,
    lineEnd: "\n",
    replacement: template === undefined ? undefined : replacement,
  };
}

export const rg = tool({
  name: "rg",
  flags: FLAGS,
  approximates: new RegExp(`^(${APPROXIMATED.join("|")})$`),
  skipsBinaries: (args) => !args.some((arg) => MAY_SEARCH_BINARIES.test(arg)),
  errorCode: REFUSED_EXIT_CODE,
  async run(run) {
    const { flags } = run;
    refuseRareMixes(run);
    const filesBelow = fileFinder(run);
    const regex = flags.has("files") ? undefined : await regexOf(run);
    const readsInput = () => regex && (flags.has("stdin") || String(run.context.stdin) !== "");
    const starts = flags.operands.length > 0 ? flags.operands : [readsInput() ? "-" : ""];
    const isFolder = async (name: string) => name !== "-" && Boolean((await run.stat(name || "."))?.isDirectory);
    const searcher =
      regex && new Searcher(searchOf(run, regex, starts.length > 1 || (await isFolder(starts[0] ?? ""))), run);

    async function visit(name: string, wasNamed: boolean): Promise<void> {
      if (!searcher && (await run.stat(name))) return run.print(name + (flags.has("0") ? "\0" : "\n"));
      const bytes = await run.attempt(name, () => run.readBytes(name));
      const nul = flags.has("a") || flags.values("u").length > 2 ? -1 : (bytes?.indexOf("\0") ?? -1);
      if (bytes === undefined || (nul >= 0 && !wasNamed)) return;
      const onBinary = () => run.print(`binary file matches (found "\\0" byte around offset ${nul})\n`);
      await searcher?.search(name === "-" ? "<stdin>" : name, withoutBom(bytes), nul >= 0 ? onBinary : undefined);
    }

    for (const start of starts) {
      if (await isFolder(start)) for await (const { path } of filesBelow(start)) await visit(path, false);
      else await visit(start, true);
    }
    const hasFound = !searcher || flags.has("files-without-match") ? run.stdout.size > 0 : searcher.hasFound;
    run.exitCode = hasFound && flags.has("q") ? 0 : run.exitCode || Number(!hasFound);
  },
});
