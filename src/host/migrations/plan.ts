import type { Manifest } from "../../protocol/manifest.ts";
import type { Step } from "../../runtime/migrator.ts";
import { type Ledger, predates, type Ran } from "./ledger.ts";

/** As the ledger of rows that have had them all. */
export const declaredIn = (manifest: Manifest | undefined): Ledger =>
  Object.entries(manifest?.migrations ?? {}).map(([name, spec]) => ({ name, ...spec }));

export const haveSameMigrations = (a: Manifest | undefined, b: Manifest): boolean =>
  JSON.stringify(declaredIn(a)) === JSON.stringify(declaredIn(b));

export const isSameCode = (a: Ran, b: Ran): boolean => a.table === b.table && a.hash === b.hash;

/** How rows with one ledger stand to a server's migrations. */
export interface Plan {
  /** Each that the server declares, with its entry in the ledger if it has run. */
  declared: { spec: Ran; ran: Ran | undefined }[];
  /** Those that have run, and that it does not declare. */
  undeclared: Ran[];
  steps: Step[];
}

/**
 * A migration is known by its name. One that appears as another with the same code goes has been renamed. `known` is the
 * live app's ledger, where the rows come from elsewhere.
 */
export function planMigrations(ledger: Ledger, manifest: Manifest | undefined, known = ledger): Plan {
  const specs = declaredIn(manifest);
  const left = new Set(ledger.filter((ran) => !specs.some(({ name }) => name === ran.name)));
  const declared = specs.map((spec) => {
    const renamed = () => [...left].find((ran) => isSameCode(ran, spec) && (!ran.isRemoved || ran.isOwed));
    const ran = ledger.find(({ name }) => name === spec.name) ?? renamed();
    if (ran) left.delete(ran);
    return { spec, ran };
  });
  const steps = declared.flatMap(({ spec: { name, table }, ran }) =>
    ran && !ran.isOwed
      ? []
      : { name, table, owedAs: ran?.name, isReplay: Boolean(ran) || known.some((other) => other.name === name) },
  );
  return { declared, undeclared: [...left], steps };
}

/** The ledger once the plan's steps have run, and `release` serves the rows. */
export function ledgerAfter({ declared, undeclared }: Plan, release: number | undefined, known: Ledger = []): Ledger {
  // The live ledger knows of releases that were made after a backup, and a file knows of none.
  function releasesOf(name: string, ran: Ran | undefined) {
    const { since, alsoBefore } = known.find((other) => other.name === name) ?? ran ?? {};
    return { since, alsoBefore };
  }
  return [
    ...undeclared.map((ran) => {
      const left = { ...ran, ...releasesOf(ran.name, ran), isRemoved: true };
      const marksNewRows = predates(release, left);
      return { ...left, marksNewRows, isOwed: ran.isOwed || marksNewRows };
    }),
    ...declared.map(({ spec, ran }) => {
      const { since = release, alsoBefore } = releasesOf(spec.name, ran);
      return { ...spec, since, alsoBefore };
    }),
  ];
}

/** An import runs a table's migrations as they are listed, so that must be the order in which the live rows had them. */
export function misorderIn(plan: Plan, ledger: Ledger): string | undefined {
  // One that was removed has lost its place.
  const declared = plan.declared.filter(({ ran }) => !ran?.isRemoved);
  const placeOf = (ran: Ran | undefined) => (ran ? ledger.indexOf(ran) : ledger.length);
  for (const [index, { spec, ran }] of declared.entries()) {
    const earlier = declared
      .slice(index + 1)
      .find((other) => other.spec.table === spec.table && placeOf(other.ran) < placeOf(ran));
    if (earlier)
      return `The migration ${spec.name} is listed before ${earlier.spec.name}, which ${ran ? "ran first" : "has already run"} on the live rows of ${spec.table}. Move it below`;
  }
  return undefined;
}

/** What a deploy says of the migrations that it does not run, though their authors might expect it to. */
export const notesOn = ({ declared }: Plan): string[] =>
  declared.flatMap(({ spec, ran }) => {
    if (!ran || ran.isOwed) return [];
    if (ran.name !== spec.name)
      return `The migration ${spec.name} has already run as ${ran.name}, so it did not run again.`;
    if (ran.hash === "" || isSameCode(ran, spec)) return [];
    return `The migration ${spec.name} was edited after it ran on the live rows, and did not run again. To change them, add a new one.`;
  });
