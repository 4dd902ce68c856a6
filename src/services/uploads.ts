import * as z from "zod";
import type { Change } from "../database/changes.ts";
import { parseInput } from "../protocol/errors.ts";
import type { Service } from "./service.ts";

/** Live queries follow uploads as they do rows, under a name that no table can have. */
const TABLE = "#uploads";

/** Stands for every upload's owner. */
export const OWNERS_CHANGED: Change = { table: TABLE, id: "owners" };
export const changeOfUpload = (key: string): Change => ({ table: TABLE, id: key });

const Request = z.object({ key: z.string("Give ctx.uploads.get the key that storage.upload gave").max(200) });

export const uploads: Service<null> = {
  dialects: ["capsule"],
  handlers: ["query", "mutation", "action", "job"],
  data: () => null,
  async answer({ database }, request, app) {
    const { key } = parseInput(Request, request);
    for (const { table, id } of [changeOfUpload(key), OWNERS_CHANGED]) database.reads.addRow(table, id);
    return (await app.findUpload?.(key)) ?? null;
  },
};
