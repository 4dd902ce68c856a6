import { counted } from "../../lib/words.ts";
import { projectCommand } from "../command.ts";
import { hostOf, limitOf } from "./logs.ts";

const jsonLines = (values: unknown[]) => values.map((value) => JSON.stringify(value)).join("\n");

export const dbCommand = projectCommand({
  name: "db",
  usage: "[table] [--live] [--limit N] [--cursor C] [--lines]",
  help: `Lists Preview's tables, or prints a table's rows as lines of JSON, newest first.
  --live      The live app's data
  --limit N   How many rows (default 20)
  --cursor C  Go on from an earlier page
  --lines     Only lines of JSON, and notes on stderr. A pipe into jq implies it`,
  flags: { "--live": Boolean, "--limit": Number, "--cursor": String, "--lines": Boolean },
  maxArguments: 1,
  async run({ project, args }) {
    const host = await hostOf(project, args["--live"]);
    const [table] = args._;
    if (table === undefined) {
      const tables = await host.tables();
      if (args["--lines"]) return { ok: true, text: jsonLines(tables), data: { tables } };
      const text = tables.map(({ name, rows }) => `${name}: ${counted(rows, "row")}`).join("\n");
      return { ok: true, text: text || "There are no tables.", data: { tables } };
    }
    const { page, continueCursor } = await host.rows(table, args["--cursor"] ?? null, limitOf(args["--limit"], 20));
    const data = { rows: page, cursor: continueCursor };
    const more = continueCursor ? `More: --cursor ${continueCursor}` : "";
    const note = more || (page.length === 0 ? `${table} has no rows.` : "");
    if (args["--lines"]) return { ok: true, text: jsonLines(page), note, data };
    return { ok: true, text: [jsonLines(page), note].filter(Boolean).join("\n"), data };
  },
});
