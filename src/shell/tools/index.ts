import type { Command } from "just-bash/browser";
import { awk } from "./awk/awk.ts";
import { BUNDLED } from "./bundled.ts";
import { date } from "./dates/date.ts";
import { cp, mkdir, mv, realpath, rm, touch } from "./files/changes.ts";
import { find } from "./files/find.ts";
import { GZIPS } from "./files/gzip.ts";
import { ls } from "./files/ls.ts";
import { stat } from "./files/stat.ts";
import { tree } from "./files/tree.ts";
import { xargs } from "./files/xargs.ts";
import { jq } from "./jq/jq.ts";
import { commandNotFound } from "./missing.ts";
import { GREPS } from "./search/grep.ts";
import { rg } from "./search/rg.ts";
import { sed } from "./sed/sed.ts";
import { cat, paste, tee } from "./text/cat.ts";
import { diff } from "./text/diff.ts";
import { cmp, od, xxd } from "./text/dumps.ts";
import { base64, CHECKSUMS, strings } from "./text/encodings.ts";
import { head, tac, tail } from "./text/ends.ts";
import { expand, fold, rev, unexpand } from "./text/layout.ts";
import { cut, nl, uniq } from "./text/lines.ts";
import { comm, join } from "./text/pairs.ts";
import { echo, printf } from "./text/printf.ts";
import { seq, yes } from "./text/sequences.ts";
import { sort } from "./text/sort.ts";
import { split } from "./text/split.ts";
import { tr } from "./text/tr.ts";
import { wc } from "./text/wc.ts";

/** These take the place of just-bash's commands, which differ from the real tools and do not say so. */
export const TOOLS: Command[] = [
  ...[sed, ...GREPS, rg, awk, jq, find, xargs, date, echo, printf],
  ...[cat, paste, tee, head, tail, tac, nl, wc, sort, uniq, cut, tr, diff, cmp, od, xxd],
  ...[base64, ...CHECKSUMS, strings, rev, fold, expand, unexpand, comm, join, seq, yes, split],
  ...[ls, cp, mv, rm, mkdir, touch, stat, tree, realpath, ...GZIPS],
  ...BUNDLED,
  commandNotFound,
];
