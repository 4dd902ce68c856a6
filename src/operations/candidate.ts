import { LRUCache } from "lru-cache";
import { throwingQueries } from "../checks/always-throws.ts";
import { type DryRun, dryRunQueries } from "../checks/dry-run.ts";
import { checkClientLinks } from "../checks/link-check.ts";
import { withMadeUpSecrets } from "../checks/made-up-secrets.ts";
import { CallList, OutsideCalls } from "../checks/outside-calls.ts";
import { withScratch } from "../checks/scratch.ts";
import { compileCapsule } from "../compiler/compile.ts";
import { unknownJobs } from "../compiler/job-names.ts";
import { findCapsuleRoot } from "../compiler/layout.ts";
import { sha256Hex } from "../lib/digest.ts";
import { droppable } from "../lib/memory.ts";
import { untilAborted } from "../lib/until-aborted.ts";
import { manifestPaths } from "../packages/manifests.ts";
import { withPackages } from "../packages/tree.ts";
import type { DeployTarget } from "../protocol/api.ts";
import { APP_OWNER, type LogEntry } from "../protocol/app.ts";
import type { CompiledCapsule, ReadContent, SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { PackageStore } from "../protocol/packages.ts";
import type { Profile } from "../protocol/profile.ts";
import { explain } from "../runtime/explain.ts";
import { type CapsuleCode, describeCapsule } from "../runtime/server-code.ts";
import { GuestError } from "../sandbox/errors.ts";
import { type AutoInstall, installIfBehind } from "./auto-install.ts";
import type { Project } from "./project.ts";
import { type RanTest, runTests } from "./run-tests.ts";

export interface Loaded {
  source: SourceTree;
  capsule: CompiledCapsule;
  readContent: ReadContent;
  /** It logs nowhere. A `capsule/*` app's has made-up secrets, and reaches no other host. */
  code: CapsuleCode;
  manifest: Manifest;
  /** For a check that tells of its own calls. */
  newOutsideCalls(): OutsideCalls;
}

/** How far a build got. It is sound when `diagnostics` is empty. */
export interface Attempt {
  loaded?: Loaded;
  diagnostics: Diagnostic[];
  /** What the server printed. */
  logs: LogEntry[];
  queries: DryRun[];
  /** What to say of an install that came first. */
  installed: string[];
  /** The calls that it made to other hosts. */
  sent?: string[];
}

/** What a sound server showed as it loaded and, once it has had one, in its dry run. */
interface KnownServer {
  manifest: Manifest;
  printed: LogEntry[];
  dryRun?: Pick<Attempt, "logs" | "queries">;
}

/** Most edits leave the server as it was. */
const knownServers = droppable(
  new LRUCache<string, KnownServer>({
    maxSize: 1_000_000,
    sizeCalculation: (known) => JSON.stringify(known).length,
  }),
  2,
);

const keyOf = ({ owner, server, grants }: CapsuleCode) => sha256Hex(JSON.stringify([owner, server.hash, grants()]));

/** A server that may call another host can do otherwise the next time. */
function remember(code: CapsuleCode, known: KnownServer): void {
  if (code.grants().allowedHosts.length === 0) knownServers.set(keyOf(code), structuredClone(known));
}

/** A project's files at one moment, as operations examine them. However many do, the capsule is loaded once. */
export class Candidate {
  readonly project: Project;
  readonly source: SourceTree;
  /** Aborted when the work is stopped. */
  readonly signal: AbortSignal | undefined;
  readonly #target: DeployTarget | undefined;
  /** The candidate that these files are compared with. */
  #compared: Candidate | undefined;
  #sent = new CallList();
  #install: AutoInstall = { lines: [] };
  #loading: Promise<Attempt> | undefined;
  #testing: Promise<RanTest[]> | undefined;
  #throwing: Promise<Map<string, string>> | undefined;

  /** It is judged for the project's own target, unless another is given. */
  constructor(project: Project, source: SourceTree, signal?: AbortSignal, target?: DeployTarget) {
    this.project = project;
    const store = project.packageStore();
    // A download is for all projects, so a stop ends only the wait for it.
    const stoppable: PackageStore = { ...store, open: (id) => untilAborted(store.open(id), signal) };
    this.source = source.packages ? source : withPackages(source, findCapsuleRoot(source) ?? "", stoppable);
    this.signal = signal;
    this.#target = target;
  }

  /** The project's files as they are now, once the packages that they declare and import are installed. */
  static async of(project: Project, signal?: AbortSignal, target?: DeployTarget): Promise<Candidate> {
    const install = await installIfBehind(project, signal);
    const candidate = new Candidate(project, await project.source(), signal, target);
    candidate.#install = install;
    return candidate;
  }

  /** Other files of the same project, to be judged in the same way. */
  withSource(source: SourceTree): Candidate {
    // The files that a project came with may lack the lock file that was made for them afterwards.
    const [, lock] = manifestPaths(source, findCapsuleRoot(source) ?? "");
    const packages = source.files.has(lock) ? undefined : this.source.packages;
    const other = new Candidate(this.project, { ...source, packages }, this.signal, this.#target);
    other.#compared = this;
    other.#sent = this.#sent;
    return other;
  }

  /** The calls that all its checks have made to other hosts since this was last asked. */
  takeSentCalls(): string[] {
    return this.#sent.take();
  }

  /** An app that has moved up is also checked against its earlier files, which must not call out in its name. */
  async #isClosed(): Promise<boolean> {
    if ((await this.profile()).dialect === "capsule") return true;
    return this.#compared ? this.#compared.#isClosed() : false;
  }

  profile(): Promise<Profile> {
    return this.project.profile(this.source, this.#target);
  }

  /** Compiles the files, loads the server and links the client. */
  load(): Promise<Attempt> {
    this.#loading ??= this.#load();
    return this.#loading;
  }

  /** What to say of each query that can answer nobody, by name. */
  throwingQueries(): Promise<Map<string, string>> {
    this.#throwing ??= this.load().then(({ loaded }) => (loaded ? throwingQueries(loaded.code) : new Map()));
    return this.#throwing;
  }

  /** How every test fares on the simulated page. */
  allTests(): Promise<RanTest[]> {
    this.#testing ??= this.load().then(({ loaded }) => (loaded ? runTests(this, loaded, () => true) : []));
    return this.#testing;
  }

  async #load(): Promise<Attempt> {
    const { project, source, signal } = this;
    const { lines: installed, failure } = this.#install;
    if (failure) return { diagnostics: [failure], logs: [], queries: [], installed };
    const { capsule, readContent, diagnostics } = await compileCapsule(source, await this.profile());
    const attempt: Attempt = { diagnostics, logs: [], queries: [], installed };
    if (!capsule) return attempt;
    const [{ connections: _, ...real }, isClosed] = [await project.grants(), await this.#isClosed()];
    const grants = isClosed ? await withMadeUpSecrets(real, capsule.server) : real;
    const secrets = isClosed ? [] : Object.values(await project.secrets());
    const newOutsideCalls = () => new OutsideCalls({ isClosed, secrets, onSent: (call) => this.#sent.add(call) });
    const outside = newOutsideCalls();
    const code = {
      network: outside.network,
      owner: `scratch:${project.id}`,
      server: capsule.server,
      readContent,
      grants: () => grants,
      onLog() {},
      signal,
    };
    try {
      const known = knownServers.get(keyOf(code));
      const onLog = (entry: LogEntry) => attempt.logs.push(entry);
      const manifest = known?.manifest ?? (await describeCapsule({ ...code, onLog }));
      if (known) attempt.logs.push(...known.printed);
      else remember(code, { manifest, printed: attempt.logs });
      attempt.loaded = { source, capsule, readContent, code, manifest, newOutsideCalls };
      diagnostics.push(...(await unknownJobs(capsule.server, Object.keys(manifest.jobs ?? {}))));
    } catch (error) {
      diagnostics.push(...(await explain(error, capsule.server, source)));
    }
    attempt.sent = outside.sent.take();
    await checkClientLinks(capsule.client).catch(async (error) => {
      // A browser has the memory for a client that the sandbox cannot hold. `browse` reports that as unchecked.
      if (error instanceof GuestError && error.fault === "memory") return;
      diagnostics.push(...(await explain(error, capsule.client, source)));
    });
    return attempt;
  }

  /** Also runs `seed` and the queries, on scratch data. */
  async dryRun(): Promise<Attempt> {
    const attempt = await this.load();
    const { loaded, logs: printed } = attempt;
    if (!loaded) return attempt;
    const { source, code, manifest } = loaded;
    const known = knownServers.get(keyOf(code))?.dryRun;
    if (known) return { ...attempt, ...known };

    const [diagnostics, logs] = [[...attempt.diagnostics], [...printed]];
    async function failed(kind: string, name: string, error: unknown): Promise<void> {
      for (const found of await explain(error, code.server, source, name))
        diagnostics.push({ ...found, message: `${kind} ${name} failed: ${found.message}` });
    }
    // The handlers run in another guest, whose modules print again as they load.
    const repeated = printed.map(({ message }) => message);
    const onLog = (entry: LogEntry) => (entry.message === repeated[0] ? repeated.shift() : logs.push(entry));
    const { network, sent } = loaded.newOutsideCalls();
    const queries = await withScratch(this.project.sql, { ...code, onLog, network }, manifest, async ({ capsule }) => {
      await capsule.seedIfEmpty(APP_OWNER).catch((error) => failed("mutation", "seed", error));
      return dryRunQueries(capsule);
    });
    for (const run of queries) if (run.status === "failed") await failed("query", run.name, run.error);
    if (diagnostics.length === 0) remember(code, { manifest, printed, dryRun: { logs, queries } });
    return { ...attempt, diagnostics, logs, queries, sent: [...(attempt.sent ?? []), ...sent.take()] };
  }
}
