import { Table } from "./ui/table";

/** JSON is indented, unless that would change it, as it does a number of many digits. */
function readable(body: string): string {
  try {
    const indented = JSON.stringify(JSON.parse(body), null, 2);
    return indented.replace(/\s/g, "") === body.replace(/\s/g, "") ? indented : body;
  } catch {
    return body || "(empty)";
  }
}

const TOKEN = /("(?:[^"\\]|\\.)*":?|-?\b\d[\d.]*\b|\b(?:true|false|null)\b)/;

const colourOf = (token: string) =>
  token.endsWith(":") ? "text-key" : token.startsWith('"') ? "text-primary" : "text-literal";

export const Body = ({ body }: { body: string }) => (
  <pre class="py-4 pr-5 text-sm/6 whitespace-pre-wrap wrap-anywhere [counter-reset:line]">
    {readable(body)
      .split("\n")
      .map((line, row) => (
        <code
          key={row}
          class="relative block min-h-6 pl-14 [counter-increment:line] before:absolute before:left-0 before:w-9 before:text-right before:text-input before:content-[counter(line)]"
        >
          {line.split(TOKEN).map((part, at) =>
            at % 2 ? (
              <span key={at} class={colourOf(part)}>
                {part}
              </span>
            ) : (
              part
            ),
          )}
        </code>
      ))}
  </pre>
);

export const Headers = ({ headers }: { headers: string }) => (
  <div class="px-5 py-2">
    <Table label="Header fields" class="table-fixed font-mono text-xs/5 wrap-anywhere">
      <tbody>
        {headers.split("\n").map((line) => {
          const [name, ...value] = line.split(": ");
          return (
            <tr key={line} class="align-top">
              <th scope="row" class="w-1/3 font-normal text-key">
                {name}
              </th>
              <td>{value.join(": ")}</td>
            </tr>
          );
        })}
      </tbody>
    </Table>
  </div>
);
