import { findCapsuleRoot } from "../compiler/layout.ts";
import { whyNeedsNode } from "../compiler/needs-node.ts";
import { sha256Hex } from "../lib/digest.ts";
import { untilAborted } from "../lib/until-aborted.ts";
import { changeLine, changesBetween, ownVersions } from "../packages/changes.ts";
import { edgesAt, type Layout, locationUnder, nameAt, reachedByImporting, unanswered } from "../packages/edges.ts";
import { Installation, type Order, type Plan } from "../packages/installation.ts";
import { type Manifests, readManifests } from "../packages/manifests.ts";
import { describeVersion, pickerOf } from "../packages/picking.ts";
import { isProvided, type Request, wantedBy } from "../packages/specs.ts";
import { treeOfLayout } from "../packages/tree.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import type { PackageChange } from "../protocol/package-changes.ts";
import { followLinks } from "../workspace/tree.ts";
import { firstOf } from "./format.ts";
import type { Project } from "./project.ts";
import type { Passed } from "./report.ts";

/** Each follows a save of package.json that came while the last one ran. */
const MAX_TRIES = 3;
const MAX_LINES = 30;

const manifestsOf = (source: SourceTree) => readManifests(source, findCapsuleRoot(source) ?? "");

/** The lock's packages under package.json as it is now. */
export const layoutOf = ({ packageJson, lock }: Manifests): Layout => new Map(lock.layout).set("", packageJson.root);

export interface InstallOptions extends Order {
  /** It only tells what it would change. */
  isDry?: boolean;
  /** It fails where it would have to choose a version, as `npm ci` does. */
  isFrozen?: boolean;
  /** For a package whose main entry needs Node, and another does not. */
  allowsNode?: boolean;
}

export interface Installed {
  changes: PackageChange[];
  notes: string[];
}

/** Writes both files or neither. It gives false when one of them is no longer what was read. */
function save(project: Project, source: SourceTree, { packageJson, lock }: Manifests, { texts }: Plan) {
  return project.files().change((draft) => {
    const isAsRead = [packageJson.path, lock.path].every((path) => {
      const node = draft.tree.get(followLinks(draft.tree, path));
      return (node?.kind === "file" ? node.hash : undefined) === source.files.get(path)?.hash;
    });
    if (isAsRead) for (const [path, text] of texts) draft.write(followLinks(draft.tree, path), Buffer.from(text));
    return isAsRead;
  });
}

async function refuseIfForNode(project: Project, { layout, added }: Plan): Promise<void> {
  if (added.length === 0) return;
  const tree = treeOfLayout(project.packageStore(), sha256Hex(JSON.stringify([project.id, ...layout])), layout);
  for (const name of added) {
    const reason = await whyNeedsNode(tree, name);
    if (reason) throw new ApiError("refused", `${name} cannot run in an app, so nothing was installed. ${reason}`);
  }
}

function requireInStep(manifests: Manifests, needed: string[]): void {
  const { lock } = manifests;
  if (lock.text === undefined)
    throw new ApiError("conflict", `There is no ${lock.path} that can be read. Run \`npm install\``);
  const layout = layoutOf(manifests);
  const [edge] = unanswered(layout, reachedByImporting(layout, new Set(needed)));
  if (edge) throw new ApiError("conflict", `${lock.path} has no ${edge.name}@${edge.spec}. Run \`npm install\``);
}

/** Brings the lock file in step with package.json, after any additions and removals. One that fails changes nothing. */
export async function install(
  project: Project,
  options: InstallOptions,
  stop?: AbortSignal,
): Promise<Passed<Installed>> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, ...(stop ? [stop] : [])]);
  const sources = { ...pickerOf(project.settings(), signal), store: project.packageStore(), signal };
  try {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const source = await project.source();
      const manifests = await manifestsOf(source);
      const isForAll = !options.add?.length && !options.remove?.length;
      const needed = options.needed ?? (isForAll ? Object.keys(manifests.packageJson.root.dependencies ?? {}) : []);
      if (options.isFrozen) requireInStep(manifests, needed);
      const plan = await untilAborted(new Installation(manifests, { ...options, needed }, sources).plan(), signal);
      if (!options.allowsNode) await untilAborted(refuseIfForNode(project, plan), signal);
      signal.throwIfAborted();
      if (options.isFrozen) plan.texts.clear();
      if (!options.isDry && plan.texts.size > 0 && !(await save(project, source, manifests, plan))) continue;
      const locked = options.isFrozen ? manifests.lock.layout : plan.layout;
      const changes = changesBetween(ownVersions(manifests.lock.layout), ownVersions(locked));
      if (!options.isDry && changes.length > 0) project.onPackageChanges?.(changes);
      const lines = [
        ...firstOf(changes.map(changeLine), MAX_LINES),
        ...firstOf(plan.notes, MAX_LINES),
        ...(options.isDry ? ["This was a dry run, so nothing has changed."] : []),
      ];
      const quiet = plan.texts.size > 0 ? `Wrote ${[...plan.texts.keys()].join(" and ")}.` : "Already up to date.";
      return { ok: true, text: lines.join("\n") || quiet, data: { changes, notes: plan.notes } };
    }
    throw new ApiError("conflict", "package.json kept changing during the install, so it was left as it is. Try again");
  } finally {
    // Requests that were made ahead, and are no longer needed, end here.
    ended.abort();
  }
}

interface Listed {
  name: string;
  /** Unset when it is not installed. */
  version?: string;
  /** What package.json asks for. It is unset for a package that only others need. */
  wanted?: string;
  dev: boolean;
  state: "installed" | "provided" | "missing" | "unavailable";
}

const STATES = {
  installed: "",
  provided: "provided by the builder",
  missing: "not installed: run `npm install`",
  unavailable: "not from the registry, so an app cannot import it",
};

/** The packages that package.json names. With `names` or `isAll`, also those that they need in turn. */
export async function listPackages(
  project: Project,
  names: string[],
  isAll = false,
): Promise<Passed<{ packages: Listed[] }>> {
  const layout = layoutOf(await manifestsOf(await project.source()));
  const missing = new Set(unanswered(layout, [""]).map(({ name }) => name));
  const own = edgesAt(layout, "").map(({ name, spec, kind }): Listed => {
    const lack = !wantedBy(name, spec) ? "unavailable" : missing.has(name) ? "missing" : undefined;
    const state = isProvided(name) ? "provided" : (lack ?? "installed");
    const version = state === "installed" ? layout.get(locationUnder("", name))?.version : undefined;
    return { name, version, wanted: spec, dev: kind === "dev", state };
  });
  const shown = new Set(["", ...own.map(({ name }) => locationUnder("", name))]);
  const others = [...(isAll || names.length > 0 ? layout : [])]
    .filter(([location]) => !shown.has(location) && !isProvided(nameAt(location)))
    .map(([at, { version, dev }]): Listed => ({ name: nameAt(at), version, dev: dev === true, state: "installed" }));
  const packages = [...own, ...others].filter(({ name }) => names.length === 0 || names.includes(name));
  const lines = packages.map(({ name, version, wanted, dev, state }) => {
    const remarks = [dev && "dev", wanted === undefined && "needed by another package", STATES[state]].filter(Boolean);
    return `${name}@${version ?? wanted}${remarks.length > 0 ? ` (${remarks.join("; ")})` : ""}`;
  });
  const none = names.length > 0 ? `Not installed: ${names.join(", ")}.` : "No package is installed.";
  return { ok: true, text: lines.join("\n") || none, data: { packages } };
}

/** What the registry says of one version, or only some `fields` of that. */
export async function viewPackage(
  project: Project,
  { wanted }: Request,
  fields: string[],
  signal?: AbortSignal,
): Promise<Passed<object>> {
  const all: Record<string, unknown> = {
    name: wanted.name,
    ...(await describeVersion(project.settings(), wanted, signal)),
  };
  const unknown = fields.find((field) => !Object.hasOwn(all, field));
  if (unknown)
    throw new ApiError("bad_request", `There is no field "${unknown}". Ask for ${Object.keys(all).join(", ")}`);
  const entries = (fields.length > 0 ? fields : Object.keys(all)).map((field) => [field, all[field]] as const);
  const textOf = (value: unknown): string =>
    typeof value === "object" && value !== null
      ? Object.entries(value)
          .map(([key, each]) => (Array.isArray(value) ? each : `${key}@${each}`))
          .join(", ")
      : String(value ?? "");
  const lines = entries.flatMap(([field, value]) =>
    fields.length === 1 ? textOf(value) : textOf(value) ? `${field}: ${textOf(value)}` : [],
  );
  return { ok: true, text: lines.join("\n"), data: Object.fromEntries(entries) };
}
