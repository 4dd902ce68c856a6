import type { LakebedState } from "../../protocol/lakebed.ts";
import type { Sql } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";

/** A deploy that this project has uploaded to. */
export interface DeployRecord {
  /** The API that has it. Its claim token goes to no other. */
  api: string;
  deployId: string;
  url: string;
  /** Named by a lakebed.json, and not created here. */
  imported: boolean;
  /** A secret: it ends in the claim token. `null` once the deploy has an owner. */
  claimUrl: string | null;
  expiresAt: string | null;
  /** Created here, and yet to pass a probe that ran its `seed`. */
  unseeded: boolean;
  /** The last upload from here left it some server env. */
  hasEnv: boolean;
  /** What a probe needs to know of that upload. */
  uploaded?: { build: string; clientHash: string; claimed: boolean; seedKey?: string };
}

/** Most recently used first. They live outside the files and versions, where no command can read them. */
const stored = storedValue<{ version: 1; deploys: DeployRecord[] }>("lakebed_deploys");

const all = async (sql: Sql) => (await stored.get(sql))?.deploys ?? [];

export const recordsAt = async (sql: Sql, api: string): Promise<DeployRecord[]> =>
  (await all(sql)).filter((record) => record.api === api);

export async function saveRecord(sql: Sql, record: DeployRecord): Promise<void> {
  const isReplaced = (other: DeployRecord) =>
    other.api === record.api && (other.deployId === record.deployId || !(other.imported || record.imported));
  await stored.set(sql, { version: 1, deploys: [record, ...(await all(sql)).filter((other) => !isReplaced(other))] });
}

export const claimTokenOf = ({ claimUrl }: DeployRecord): string | undefined =>
  claimUrl ? new URL(claimUrl).pathname.split("/").at(-1) : undefined;

/** For the project's owner alone. */
export async function lakebedState(sql: Sql): Promise<LakebedState> {
  const [record] = await all(sql);
  if (!record) return { deploy: null };
  const { deployId, url, expiresAt, claimUrl } = record;
  return { deploy: { deployId, url, expiresAt, claimUrl } };
}
