import { LRUCache } from "lru-cache";
import type { Relay } from "../checks/privacy/relays.ts";
import type { Tampering } from "../checks/privacy/tamperings.ts";
import { type Exposure, type PrivacyFindings, tryAsStrangers } from "../checks/privacy.ts";
import { withScratch } from "../checks/scratch.ts";
import { withTypeScript } from "../compiler/load-typescript.ts";
import { readText } from "../compiler/text.ts";
import { sha256Hex } from "../lib/digest.ts";
import { droppable, withMemory } from "../lib/memory.ts";
import { clip } from "../lib/words.ts";
import { MODULE_PREFIX } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Candidate, Loaded } from "./candidate.ts";
import { firstOf, section } from "./format.ts";
import { type Problem, problem } from "./problems.ts";
import { judged, type Passed, type Report, refusalOf } from "./report.ts";

/** Their syntax trees are in memory together. */
const MAX_SOURCE_BYTES = 400_000;
const BYTES_PER_CHARACTER = 25;
const MAX_WARNINGS = 20;
const MAX_WARNING_CHARACTERS = 1000;

const NOTHING: PrivacyFindings = {
  exposures: [],
  tamperings: [],
  believedAddresses: [],
  relays: [],
  filled: [],
  unfilled: [],
  tried: [],
  untried: [],
};

/** A run's gate, its card and its deploy all ask, and most edits leave the server as it was. */
const known = droppable(
  new LRUCache<string, PrivacyFindings>({
    maxSize: 500_000,
    sizeCalculation: (findings) => JSON.stringify(findings).length,
  }),
  2,
);

/** A file that holds only types is no module of the server, and may still describe its arguments. */
function serverPaths({ source, code }: Loaded): string[] {
  const modules = code.server.modules.map(({ name }) => name.slice(MODULE_PREFIX.length));
  const types = [...source.files].filter(([path]) => /(?:^|\/)(?:server|shared)\/[^.]+\.ts$/.test(path));
  const scripts = modules.filter((path) => /\.[cm]?[jt]sx?$/.test(path) && source.files.has(path));
  let bytesLeft = MAX_SOURCE_BYTES;
  return [...new Set([...scripts, ...types.map(([path]) => path)])].filter((path) => {
    const size = source.files.get(path)?.size ?? 0;
    if (size > bytesLeft) return false;
    bytesLeft -= size;
    return true;
  });
}

async function findingsOf(candidate: Candidate): Promise<PrivacyFindings> {
  const { loaded } = await candidate.load();
  if (!loaded) throw new ApiError("refused", "the capsule does not load. Run build to see why");
  const { source, code, manifest } = loaded;
  const sendsMail = code.server.modules.some((module) => module.code.includes("email.send"));
  if (Object.keys(manifest.schema).length === 0 && !sendsMail) return NOTHING;
  const paths = serverPaths(loaded);
  const hashes = paths.map((path) => source.files.get(path)?.hash);
  const key = sha256Hex(JSON.stringify([code.owner, code.server.hash, hashes, code.grants().env]));
  const earlier = known.get(key);
  if (earlier) return earlier;

  const texts = new Map<string, string>();
  for (const path of paths) texts.set(path, await readText(source, path).catch(() => ""));
  const { outlineHandlers } = await withTypeScript(() => import("../checks/privacy/outline.ts"));
  const characters = texts.values().reduce((sum, { length }) => sum + length, 0);
  const handlers = await withMemory(characters * BYTES_PER_CHARACTER, () => outlineHandlers(texts, manifest));
  const callersPrices = handlers
    .filter(({ takesPrice, checksRole }) => takesPrice && !checksRole)
    .map(({ kind, name, reason }) => ({ kind, name, reason }));
  const tried = await withScratch(candidate.project.sql, code, manifest, (scratch) =>
    tryAsStrangers(scratch, handlers),
  );
  const findings = callersPrices.length > 0 ? { ...tried, callersPrices } : tried;
  known.set(key, findings);
  return findings;
}

function describeExposure({ kind, query, table, owned, fields, readers, concern }: Exposure): string {
  const rows = owned && concern !== "none" ? `one user's rows of ${table}` : `rows of ${table}`;
  return `the ${kind} ${query} shows ${rows} to ${readers.join(" and to ")}. Strangers can read: ${fields.join(", ")}.`;
}

function describeTampering({ kind, handler, table, keeper, fields, deletes, reverses }: Tampering): string {
  const deeds = [
    deletes && "delete",
    fields.length > 0 && `change ${fields.join(", ")} in`,
    reverses && "refund or cancel the payment of",
  ].filter(Boolean);
  const whose = keeper === "user" ? "another person's" : "the owner's";
  return `the ${kind} ${handler} lets a stranger ${deeds.join(" and ")} ${whose} rows of ${table}.`;
}

const describeRelay = ({ kind, handler }: Relay): string =>
  `the ${kind} ${handler} lets a stranger mail their own text to any address, and so send spam. Send fixed words with a short name, or send to a verified ctx.auth.email.`;

/** What has to be mended, or excused by a comment. */
function faultsIn({ exposures, tamperings, believedAddresses }: PrivacyFindings) {
  const leaks = exposures.filter(({ concern }) => concern === "personal");
  return [
    ...leaks.map((leak) => ({
      ...leak,
      identity: `${leak.kind} ${leak.query} shows ${leak.table} ${leak.personal.toSorted()}`,
      words: describeExposure(leak),
      advice: `Give ${leak.personal.join(", ")} only to the person whose row it is, or to the app's owner.`,
    })),
    ...tamperings.map((one) => ({
      ...one,
      identity: `${one.kind} ${one.handler} changes ${one.table}`,
      words: describeTampering(one),
      advice: "Check who is calling before it writes.",
    })),
    ...believedAddresses.map((one) => ({
      ...one,
      identity: `${one.kind} ${one.handler} believes an address`,
      words: `the ${one.kind} ${one.handler} believes an unverified email address. A stranger who signs up with another's can ${one.gains.join(" and ")}.`,
      advice: "Go by ctx.auth.userId or a role, or check ctx.auth.emailVerified too.",
    })),
  ];
}

const HOW_TO_EXCUSE =
  "Only if the person means everyone to have this, write `// public: <reason>` above the handler. They will see the reason. See /docs/privacy.md.";

function problemsIn(findings: PrivacyFindings): Problem[] {
  const unexcused = faultsIn(findings).filter(({ reason }) => !reason);
  return unexcused.map(({ place, words, advice, identity }, index) => {
    const isLast = index === unexcused.length - 1;
    return problem(`${place ? `${place}: ` : ""}${words} ${advice}${isLast ? `\n${HOW_TO_EXCUSE}` : ""}`, identity);
  });
}

const warningOf = (words: string, reason?: string) =>
  clip(reason ? `Public on purpose, "${reason}": ${words}` : `Privacy: ${words}`, MAX_WARNING_CHARACTERS);

/** The most serious first. */
function warningsIn(findings: PrivacyFindings): string[] {
  const faults = faultsIn(findings).toSorted((a, b) => Number(Boolean(a.reason)) - Number(Boolean(b.reason)));
  const lesser = findings.exposures.filter(({ concern }) => concern === "visitors");
  const gaps = [
    ...findings.unfilled.map(({ table }) => `the table ${table}`),
    ...findings.untried.filter(({ matters }) => matters).map(({ kind, name }) => `the ${kind} ${name}`),
  ];
  const relays = findings.relays.map((relay) => ({ ...relay, words: describeRelay(relay) }));
  // It stops no deploy, since a donation is meant to work so.
  const prices = (findings.callersPrices ?? []).map(({ kind, name, reason }) => ({
    reason,
    words: `the ${kind} ${name} takes a checkout's price from its arguments, so callers pay what they like. Unless it is a donation, look the price up on the server.`,
  }));
  const all = [
    ...faults,
    ...relays,
    ...prices,
    ...lesser.map((exposure) => ({ ...exposure, words: describeExposure(exposure) })),
  ];
  // One comment may excuse several findings, and is shown once.
  const found = [...Map.groupBy(all, ({ reason, words }) => reason ?? words).values()].map((same) =>
    warningOf(same.map(({ words }) => words).join(" Also, "), same[0]?.reason),
  );
  const unchecked = gaps.length > 0 ? [warningOf(`could not check ${gaps.join(", ")}. \`privacy\` says why.`)] : [];
  return [...firstOf(found, MAX_WARNINGS), ...unchecked];
}

/** What strangers can read and change, and how much was tried. As a command it never fails. */
export async function privacy(candidate: Candidate): Promise<Passed<PrivacyFindings & { warnings: string[] }>> {
  const findings = await findingsOf(candidate);
  const { exposures, filled, unfilled, tried, untried } = findings;
  const warnings = warningsIn(findings);
  const harmless = exposures.filter(({ concern }) => concern === "none").map(describeExposure);
  const problems = problemsIn(findings).map(({ text }) => text);
  const lines = [
    ...warnings,
    ...(exposures.length === 0 ? ["No query showed the rows to a stranger."] : []),
    ...section("Not personal", firstOf(harmless, MAX_WARNINGS)),
    ...section("This stops the agent's deploy", firstOf(problems, MAX_WARNINGS)),
    `Tables filled: ${filled.join(", ") || "none"}.`,
    ...section(
      "Tables not filled",
      unfilled.map(({ table, why }) => `${table}: ${why}`),
    ),
    `Tried as a stranger: ${tried.join(", ") || "nothing"}.`,
    ...section(
      "Could not try",
      untried.map(({ kind, name, why }) => `${kind} ${name}: ${why}`),
    ),
  ];
  return { ok: true, text: lines.join("\n"), data: { ...findings, warnings } };
}

/** Fails for personal data that strangers can read, and for rows that they can change, unless a comment excuses it. */
export async function checkPrivacy(candidate: Candidate): Promise<Report> {
  const { loaded } = await candidate.load();
  const problems = loaded ? problemsIn(await findingsOf(candidate)) : [];
  const lines = firstOf(
    problems.map(({ text }) => text),
    MAX_WARNINGS,
  );
  return judged({ text: lines.join("\n"), data: {} }, "gates_failed", problems);
}

/** For a run's result and for a deploy. */
export const privacyWarnings = (candidate: Candidate): Promise<string[]> =>
  findingsOf(candidate).then(warningsIn, (error) => [warningOf(`not checked: ${refusalOf(error).message}`)]);
