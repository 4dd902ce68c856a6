import { counted } from "../../lib/words.ts";
import { projectCommand } from "../command.ts";
import { hostOf, limitOf } from "./logs.ts";

export const dbCommand = projectCommand({
  name: "db",
  usage: "[table] [--live] [--limit N] [--cursor C]",
  help: `Lists Preview's tables, or prints a table's rows as lines of JSON, newest first.
  --live      The live app's data
  --limit N   How many rows (default 20)
  --cursor C  Go on from an earlier page`,
  flags: { "--live": Boolean, "--limit": Number, "--cursor": String },
  maxArguments: 1,
  async run({ project, args }) {
    const host = await hostOf(project, args["--live"]);
    const [table] = args._;
    if (table === undefined) {
      const tables = await host.tables();
      const text = tables.map(({ name, rows }) => `${name}: ${counted(rows, "row")}`).join("\n");
      return { ok: true, text: text || "There are no tables.", data: { tables } };
    }
    const { page, continueCursor } = await host.rows(table, args["--cursor"] ?? null, limitOf(args["--limit"], 20));
    const lines = [
      ...page.map((row) => JSON.stringify(row)),
      ...(continueCursor ? [`More: --cursor ${continueCursor}`] : []),
    ];
    return {
      ok: true,
      text: lines.join("\n") || `${table} has no rows.`,
      data: { rows: page, cursor: continueCursor },
    };
  },
});
