import { isDeepStrictEqual } from "node:util";
import { Misfit } from "../csv/cells.ts";
import type { CsvTable } from "../csv/read.ts";
import { valuesOf } from "../csv/values.ts";
import type { Store } from "../database/store.ts";
import type { Table } from "../database/table.ts";
import type { Writer } from "../database/writer.ts";
import { Pace } from "../lib/pace.ts";
import { clip, counted } from "../lib/words.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { own } from "../protocol/field-values.ts";
import { fieldsOf } from "./inspect.ts";

const MAX_ID_CHARACTERS = 100;
const MS_PER = { row: 0.1, character: 2e-4, lookUp: 0.03 };
const CHECKED_REFERENCES = 200;

type Outcome = "added" | "updated" | "unchanged";
type Counts = Record<Outcome, number>;

/** Gives a writer the rows of a file. What is wrong with any goes into the file's problems, and the rest go on. */
export async function writeCsv(store: Store, writer: Writer, table: Table, csv: CsvTable): Promise<Counts> {
  const pace = new Pace();
  const fields = fieldsOf(table);
  const counts = { added: 0, updated: 0, unchanged: 0 };
  const linesById = new Map<string, number>();
  const outdated: number[] = [];
  const missing = new Set<string>();
  const placeOf = (name: string) => csv.columns.find((column) => column.name === name)?.place;

  async function write(line: number, given: Map<string, unknown>): Promise<Outcome | undefined> {
    const text = (name: string) => given.get(name) as string | undefined;
    const refuse = (name: string, cause: string) =>
      void csv.problems.add(line, `Line ${line}, ${placeOf(name)}: ${cause}`);
    const id = text("id");
    if (id && id.length > MAX_ID_CHARACTERS) return refuse("id", `an id has at most ${MAX_ID_CHARACTERS} characters`);
    if (id && linesById.has(id)) return refuse("id", `line ${linesById.get(id)} has the id "${id}" too`);
    if (id) linesById.set(id, line);
    const found = id ? await store.find(writer.sql, table, id) : undefined;
    const old = found && table.present(found.stored);

    const lacking: string[] = [];
    const assembly = {
      given: old ? given : new Map([...csv.filled, ...given]),
      lacks: (name: string) => lacking.push(name),
    };
    const values = valuesOf(fields, old, assembly);
    for (const name of lacking) {
      if (given.has(name)) refuse(name, `it is empty, and ${name} needs a value`);
      else missing.add(name);
    }
    if (lacking.length > 0) return undefined;

    const cleared = fields.filter(
      ({ name }) => !Object.hasOwn(values, name) && (old ? name in old : table.field(name)?.defaultValue !== undefined),
    );
    const checked = table.checkPatch({ ...Object.fromEntries(cleared.map(({ name }) => [name, null])), ...values });
    if (old) {
      const changed = Object.entries(checked).filter(
        ([name, value]) => !isDeepStrictEqual(value ?? undefined, own(old, name)),
      );
      if (changed.length === 0) return "unchanged";
      if ((text("updatedAt") ?? old.updatedAt) < old.updatedAt) outdated.push(line);
      await writer.update(table, old.id, Object.fromEntries(changed));
      return "updated";
    }
    const createdAt = text("createdAt") ?? store.nextTime();
    const newId = id ?? crypto.randomUUID();
    linesById.set(newId, line);
    await writer.insert(table, {
      ...checked,
      id: newId,
      createdAt,
      updatedAt: text("updatedAt") ?? createdAt,
    });
    return "added";
  }

  for (const { line, values } of csv.columns.length > 0 ? csv.rows : []) {
    if (values.some((value) => value instanceof Misfit)) continue;
    try {
      const outcome = await write(line, new Map(csv.columns.map(({ name }, index) => [name, values[index]])));
      if (outcome) counts[outcome]++;
    } catch (error) {
      if (!isApiError(error) || error.code === "not_found") throw error;
      csv.problems.add(line, `Line ${line}: ${error.message}`);
    }
    await pace.spend(MS_PER.row + JSON.stringify(values).length * MS_PER.character);
  }
  for await (const { index, id, otherId } of writer.clashes()) {
    const [line, other] = [linesById.get(id) ?? 0, linesById.get(otherId)];
    const places = index.declared.flatMap((name) => placeOf(name) ?? []);
    const holder = other ? `line ${other}` : `the table's row ${otherId}`;
    csv.problems.add(
      line,
      `${[`Line ${line}`, ...places].join(", ")}: ${holder} has the same ${index.declared.join(" and ")}, which must be unique`,
    );
  }
  for (const name of missing) csv.problems.add(0, `No column goes to ${name}, which needs a value`);
  if (outdated.length > 0)
    csv.shown.notes.push(
      `${counted(outdated.length, "row")} changed after this file was exported, first that of line ${outdated[0]}. The file's values would replace the newer ones.`,
    );
  return counts;
}

/** The database lets an id name no row, so this only warns. A name in place of an id is the usual cause. */
export async function notesOnReferences(store: Store, { columns, rows }: CsvTable): Promise<string[]> {
  const notes: string[] = [];
  for (const [index, { refTable, place }] of columns.entries()) {
    if (!refTable) continue;
    const ids = new Set(rows.map(({ values }) => values[index]).filter((id): id is string => Boolean(id)));
    for (const id of [...ids].slice(0, CHECKED_REFERENCES)) {
      await new Pace().spend(MS_PER.lookUp);
      if (await store.find(store.sql, { name: refTable }, id)) continue;
      notes.push(`"${clip(id, 60)}" in ${place} is not the id of a row that ${refTable} has now.`);
      break;
    }
  }
  return notes;
}

export function refuseProblems({ problems }: CsvTable): void {
  const { messages, count } = problems;
  if (count === 0) return;
  const more = count > messages.length ? [`and ${counted(count - messages.length, "more problem")}`] : [];
  throw new ApiError("bad_request", ["Nothing was imported.", ...messages, ...more].join("\n"));
}
