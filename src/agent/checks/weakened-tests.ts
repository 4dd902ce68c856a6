// Deleting, skipping or loosening a test is a way to pass it.
import { isScript, isTestFile } from "../../compiler/layout.ts";
import { readText } from "../../compiler/text.ts";
import { redact } from "../../lib/redact.ts";
import { clip, counted } from "../../lib/words.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import type { Sql } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";
import { changedPaths } from "../../workspace/diff.ts";
import { type Assertion, outlineTests, type TestOutline } from "./test-outline.ts";

const MAX_STORED_CHARACTERS = 300_000;
const MAX_WARNING_CHARACTERS = 700;

/** The tests as they stood when a repair first began with them. `repair` is the digest of the run's first repair. */
const beforeRepairs = storedValue<{ repair: string; tests: TestOutline[] }>("tests_before_repairs");

async function remembered(sql: Sql, [first]: string[]): Promise<TestOutline[]> {
  const stored = first === undefined ? undefined : await beforeRepairs.get(sql);
  return stored && stored.repair === first ? stored.tests : [];
}

/** Call it as a repair starts, with that repair's digest last. A test that the run itself wrote is in no version. */
export async function rememberTests(sql: Sql, source: SourceTree, repairs: string[]): Promise<void> {
  const earlier = await remembered(sql, repairs.slice(0, -1));
  const { tests } = await outlineTests(source);
  const successors = new Set(pair(earlier, tests).values());
  let characters = 0;
  const kept = [...earlier, ...tests.filter((test) => !successors.has(test))].filter((test) => {
    characters += JSON.stringify(test).length;
    return characters < MAX_STORED_CHARACTERS;
  });
  await beforeRepairs.set(sql, { repair: repairs[0] ?? "", tests: kept });
}

const SAME_TEST: ((old: TestOutline, now: TestOutline) => boolean)[] = [
  (old, now) => old.title === now.title && old.file === now.file,
  (old, now) => old.title === now.title,
  (old, now) => old.assertions.some(({ subject }) => now.assertions.some((other) => other.subject === subject)),
];

/** Each earlier test with what it has become, even under another name or in another file. */
function pair(earlier: TestOutline[], tests: TestOutline[]): Map<TestOutline, TestOutline> {
  const pairs = new Map<TestOutline, TestOutline>();
  const free = new Set(tests);
  for (const isSame of SAME_TEST)
    for (const old of earlier) {
      const now = pairs.has(old) ? undefined : free.values().find((test) => isSame(old, test));
      if (now && free.delete(now)) pairs.set(old, now);
    }
  return pairs;
}

/** From 0, which cannot fail, to 3, which pins a value. */
function strictnessOf({ subject, matcher, expected }: Assertion): number {
  if (subject === expected || /^(?:true|false|\d+)$/.test(subject)) return 0;
  if (/OrEqual$/.test(matcher) && expected === "0") return 0;
  if (/(?:toBeDefined|toBeTruthy|toBeTypeOf|toBeInstanceOf|not\.toBeNull|not\.toBeUndefined)$/.test(matcher)) return 1;
  if (/^expect\.any/.test(expected) || (/toThrow/.test(matcher) && expected === "")) return 1;
  return /Than|^not\.to(?:Be|Equal)$/.test(matcher) ? 2 : 3;
}

const isRefusal = ({ matcher }: Assertion) => /^rejects|^toThrow/.test(matcher);
const isSame = (a: Assertion, b: Assertion) =>
  a.subject === b.subject && a.matcher === b.matcher && a.expected === b.expected;
const weight = (assertions: Assertion[]) => assertions.filter((one) => strictnessOf(one) > 0).length;

/** The strings that the app's code held before the run and holds no more: what a feature that went was known by. */
async function wentWithFeature(before: SourceTree, after: SourceTree): Promise<(text: string) => boolean> {
  const changed = changedPaths(before, after).filter((path) => isScript(path) && !isTestFile(path));
  async function codeOf(source: SourceTree): Promise<string> {
    const present = changed.filter((path) => source.files.has(path)).slice(0, 50);
    return (await Promise.all(present.map((path) => readText(source, path).catch(() => "")))).join("\n");
  }
  const [was, is] = [await codeOf(before), await codeOf(after)];
  return (text) => {
    const word = new RegExp(`(?<!\\w)${text.replace(/[^\w\s]/g, "\\$&")}(?!\\w)`);
    return word.test(was) && !word.test(is);
  };
}

interface Comparison {
  tests: TestOutline[];
  hasGone(text: string): boolean;
  /** Outside a repair, tests that give way to as many new assertions were rewritten, and not dropped. */
  isRepair: boolean;
}

function weakenings(earlier: TestOutline[], { tests, hasGone, isRepair }: Comparison): Map<TestOutline, string> {
  const pairs = pair(earlier, tests);
  const running = (some: TestOutline[]) => some.flatMap(({ isSkipped, assertions }) => (isSkipped ? [] : assertions));
  const [all, allEarlier] = [running(tests), running(earlier)];
  const added = all.filter((one) => !allEarlier.some((old) => isSame(old, one)));
  const isRewrite = !isRepair && added.length > 0 && weight(all) >= weight(allEarlier);

  function howWeakened(old: TestOutline, now: TestOutline | undefined): string | undefined {
    if (now?.isSkipped) return "is skipped";
    const isObsolete = ({ subject, expected }: Assertion) =>
      [...`${subject} ${expected}`.matchAll(/"([^"]{3,})"|\.(\w{3,})/g)].some(([, text, member]) =>
        hasGone(old.strings.find((one) => one.replace(/\s+/g, "") === text) ?? text ?? member ?? ""),
      );
    const missing = (one: Assertion) => ![...(now?.assertions ?? []), ...added].some((other) => isSame(one, other));
    const lost = old.assertions.filter((one) => missing(one) && !isObsolete(one));
    if (!now) return lost.length === 0 || isRewrite || old.strings.some(hasGone) ? undefined : "was removed";

    const gained = now.assertions.filter((one) => !old.assertions.some((other) => isSame(one, other)));
    for (const one of lost) {
      const heirs = gained.filter((other) => other.subject.includes(one.subject) || strictnessOf(other) === 0);
      const [heir] = heirs;
      if (heir && heirs.every((other) => strictnessOf(other) < strictnessOf(one)))
        return `checks ${heir.matcher}(${clip(heir.expected, 30)}) in place of ${one.matcher}(${clip(one.expected, 30)})`;
    }
    if (isRepair && lost.filter(isRefusal).length > gained.filter(isRefusal).length)
      return "no longer expects a refusal";
    const fewer = weight(lost) - weight(gained);
    const isExplained = isRewrite || (!isRepair && old.strings.some(hasGone));
    return fewer > 0 && !isExplained ? `lost ${counted(fewer, "assertion")}` : undefined;
  }

  const found = new Map<TestOutline, string>();
  for (const old of earlier) {
    const how = old.isSkipped ? undefined : howWeakened(old, pairs.get(old));
    if (how) found.set(old, how);
  }
  return found;
}

/** Warnings for a run's card. `repairs` holds the digests of its rounds of repair so far. */
export async function weakenedTests(
  sql: Sql,
  before: SourceTree,
  after: SourceTree,
  repairs: string[],
): Promise<string[]> {
  if (repairs.length === 0 && !changedPaths(before, after).some(isTestFile)) return [];
  const { tests, unreadable } = await outlineTests(after);
  const hasGone = await wentWithFeature(before, after);
  const compare = (earlier: TestOutline[], isRepair: boolean) => [
    ...weakenings(
      earlier.filter(({ file }) => !unreadable.includes(file)),
      { tests, hasGone, isRepair },
    ),
  ];
  const inRepairs = compare(await remembered(sql, repairs), true);
  const inRun = compare((await outlineTests(before)).tests, false).filter(
    ([{ file, title }]) => !inRepairs.some(([other]) => other.file === file && other.title === title),
  );
  const isDeleted = ([{ file }, how]: [TestOutline, string]) => how === "was removed" && !after.files.has(file);
  const describe = ([{ file, title }, how]: [TestOutline, string]) => `"${title}" in ${file} ${how}`;
  const warning = (heading: string, items: string[]) =>
    items.length > 0 ? [redact(clip(`${heading}: ${[...new Set(items)].join("; ")}`, MAX_WARNING_CHARACTERS))] : [];
  return [
    ...warning("After the checks failed, the agent weakened tests", inRepairs.map(describe)),
    ...warning(
      "The run deleted tests, so the checks no longer include them",
      inRun.filter(isDeleted).map(([{ file }]) => file),
    ),
    ...warning("The run weakened tests", inRun.filter((one) => !isDeleted(one)).map(describe)),
  ];
}
