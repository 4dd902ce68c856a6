import { MASK_NOTE, maskRow } from "../../checks/privacy/masks.ts";
import { counted } from "../../lib/words.ts";
import { projectCommand } from "../command.ts";
import { hostOf, isMasked, limitOf } from "./logs.ts";

const jsonLines = (values: unknown[]) => values.map((value) => JSON.stringify(value)).join("\n");

export const dbCommand = projectCommand({
  name: "db",
  usage: "[table] [--live] [--limit N] [--cursor C] [--lines]",
  help: `Lists Preview's tables, or prints a table's rows as lines of JSON, newest first.
  --live      The live app's data. Personal values are masked for the agent
  --limit N   How many rows (default 20, at most 1000)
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
    const { page: stored, continueCursor } = await host.rows(
      table,
      args["--cursor"] ?? null,
      limitOf(args["--limit"], 20),
    );
    const masks = isMasked(project, args["--live"]);
    const page = masks ? stored.map((row) => maskRow(table, row)) : stored;
    const data = { rows: page, cursor: continueCursor };
    const more = continueCursor ? `More: --cursor ${continueCursor}` : "";
    const notes = page.length === 0 ? [`${table} has no rows.`] : [masks ? MASK_NOTE : "", more];
    const note = notes.filter(Boolean).join("\n");
    if (args["--lines"]) return { ok: true, text: jsonLines(page), note, data };
    return { ok: true, text: [jsonLines(page), note].filter(Boolean).join("\n"), data };
  },
});
