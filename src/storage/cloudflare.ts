import { DurableObjectSqliteDatabase } from "@earendil-works/chord/sqlite/cloudflare";
import type { Sql } from "./sql.ts";

/**
 * All SQL of an object goes through this. It shares one queue with pi-durable, whereas a direct write to
 * `storage.sql` joins whichever transaction is open, and is rolled back with it.
 */
export const openSql = (storage: DurableObjectStorage): Sql => new DurableObjectSqliteDatabase(storage);
