import { counted } from "../../lib/words.ts";
import type { MigrationReport } from "../../protocol/migrations.ts";

const Value = ({ json }: { json: string | undefined }) =>
  json === undefined ? <span class="none">none</span> : <code>{json}</code>;

function Samples({ name, samples }: MigrationReport) {
  return (
    <table aria-label={`Rows before and after ${name}`}>
      <thead>
        <tr>
          <th scope="col">Field</th>
          <th scope="col">Before</th>
          <th scope="col">After</th>
        </tr>
      </thead>
      {samples.map(({ id, fields }) => (
        <tbody key={id}>
          <tr>
            <th scope="rowgroup" colSpan={3}>
              Row {id}
            </th>
          </tr>
          {fields.map(({ name: field, before, after }) => (
            <tr key={field}>
              <th scope="row">{field}</th>
              <td>
                <Value json={before} />
              </td>
              <td>
                <Value json={after} />
              </td>
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

/** A few rows before and after each of a deploy's migrations. */
export function MigrationSamples({ migrations, isDone }: { migrations: MigrationReport[]; isDone: boolean }) {
  return (
    <>
      {migrations.map((migration) => {
        const { name, table, rows, samples } = migration;
        const some = samples.length < rows ? ", such as these" : "";
        return (
          <section key={name} class="migration">
            <p>
              The migration <strong>{name}</strong> {isDone ? "changed" : "will change"} {counted(rows, "row")} of{" "}
              {table}
              {some}.
            </p>
            {samples.length > 0 && <Samples {...migration} />}
          </section>
        );
      })}
    </>
  );
}
