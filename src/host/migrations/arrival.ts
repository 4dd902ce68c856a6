// Rows that come from a backup or a file may have had other migrations than the live ones.
import { rowsByTable } from "../../database/spaces.ts";
import type { Confirmation } from "../../protocol/api.ts";
import type { Migrator } from "../../runtime/migrator.ts";
import type { HostedApp } from "../hosted-app.ts";
import { type Build, readRelease, releaseWithSchema, storedServing } from "../releases.ts";
import { type Ledger, predates, type Ran, readLedger } from "./ledger.ts";
import { ledgerAfter, planMigrations } from "./plan.ts";

/** The code that such rows must suit, and the ledger of the live ones. */
export interface Destination {
  release: number | undefined;
  build: Build | undefined;
  known: Ledger;
  /** The release changes along with the rows. */
  rollsBack: boolean;
}

/** An app that is down has no release, so its newest with the live schema stands in. */
export async function destinationOf(app: HostedApp, given?: number): Promise<Destination> {
  const { sql, store } = app;
  const known = await readLedger(sql, store.space);
  const serving = await storedServing.get(sql);
  const release = given ?? serving ?? (known.length > 0 ? await releaseWithSchema(sql, store.schema, null) : undefined);
  const build = release === serving ? app.build : await readRelease(sql, release ?? 0);
  return { release, build, known, rollsBack: given !== undefined };
}

export interface Arrival {
  /** Runs those that the rows lack. */
  migrator: Migrator | undefined;
  /** The rows' ledger from then on. */
  ledger: Ledger;
  /** The names of those that it runs on a space's tables. */
  migratedIn(space: string): Promise<string[]>;
  /** What the release may misread in a space, since its code cannot make up the difference. */
  doubtsAbout(space: string): Promise<Confirmation[]>;
}

export function arrivalOf(app: HostedApp, ledger: Ledger, destination: Destination): Arrival {
  const { release, build, known, rollsBack } = destination;
  const plan = planMigrations(ledger, build?.manifest, known);
  const isIn = (list: Ledger, wanted: string) => list.some(({ name }) => name === wanted);
  const ahead = plan.undeclared.filter(({ name }) => !isIn(known, name));
  // A release from before a migration wants rows that lack it.
  const lacking = planMigrations(known, build?.manifest).undeclared.filter(
    (ran) => !predates(release, ran) && !isIn(ledger, ran.name),
  );
  // The live rows have never had these, so the release that wrote them is from before.
  const dated = (ran: Ran) =>
    ahead.includes(ran) && !rollsBack ? { ...ran, since: Math.max(ran.since ?? 0, (release ?? 0) + 1) } : ran;
  const tablesIn = async (space: string) => {
    const counts = await rowsByTable(app.sql, space);
    return ({ table }: { table: string }) => counts.has(table) && Object.hasOwn(build?.manifest.schema ?? {}, table);
  };
  return {
    migrator: build && plan.steps.length > 0 ? app.migratorOf(build, plan.steps) : undefined,
    ledger: ledgerAfter({ ...plan, undeclared: [...lacking, ...plan.undeclared.map(dated)] }, release, known),
    migratedIn: async (space) => plan.steps.filter(await tablesIn(space)).map(({ name }) => name),
    async doubtsAbout(space) {
      const hasRows = await tablesIn(space);
      return [
        ...ahead
          .filter((ran) => ran.table === "" || hasRows(ran))
          .map(({ name }) => ({
            id: `unknown-migration:${name}`,
            message: `These rows have had the migration ${name}, which the live release does not have.`,
          })),
        ...lacking.filter(hasRows).map(({ name }) => ({
          id: `skip-migration:${name}`,
          message: `These rows have not had the migration ${name}, and the live release no longer has its code.`,
        })),
      ];
    },
  };
}
