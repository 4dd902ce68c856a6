const APP = `import { useState } from "preact/hooks";
import { Link, Route, Routes } from "capsule/client";
import { Button } from "./components/Button";

// TODO: split this file
type Todo = { id: string; text: string; done?: boolean };

function Item({ todo }: { todo: Todo }) {
  const label = \`\${todo.text} (\${todo.id})\`;
  return (
    <li class="flex items-center gap-2 text-gray-500">
      <Check size={16} />
      <span title={label}>{todo.text}</span>
    </li>
  );
}

export function App() {
  const [text, setText] = useState("");
  const [count, setCount] = useState(0);
  const lines = text.split("\\n").filter((line) => /\\d+\\.\\d*/.test(line));
  console.log("render", count);


  if (count > 10 || text === "") return <p>Café fermé: $5 & up</p>;
  return (
    <main class="p-4 w-1/2 bg-blue-500">
      <h1>Todos</h1>
      <Button size={24} onClick={() => setCount(count + 1)}>Add</Button>
      <a href="/todos/new">New</a> <a href="https://example.com/a?b=1">Help</a>
    </main>
  );
}
`;

const SERVER = `import { capsule, mutation, query, string, table } from "capsule/server";

export default capsule({
  name: "Todos",
  schema: {
    todos: table({ text: string() }),
  },
  queries: {
    list: query((ctx) => ctx.db.todos.withIndex("by_creation").take(100)),
  },
  mutations: {
    add: mutation((ctx, text: string) => ctx.db.todos.insert({ text })), // FIXME check
  },
});
`;

/** What each command line starts from. */
export const FILES: Record<string, string | Uint8Array> = {
  "client/index.tsx": APP,
  "client/components/Button.tsx":
    "export function Button(props: { size: number }) {\n\treturn <button {...props} />;  \n}\n",
  "client/components/My Card.tsx": "export const Card = () => <div>todo: card</div>;\n",
  "server/index.ts": SERVER,
  "tests/app.test.ts": 'it("adds a todo", () => {\n  expect(1 + 1).toBe(2);\n});\n',
  "README.md": "# Todos\n\nA list.\n\n## Use\n\n- one\n- two\n\n## Licence\n\nMIT\n",
  "data.json":
    '{"name":"démo","version":"1.0.0","tags":["b","a","b"],"items":[{"id":1,"n":"é","done":true,"price":2.5},{"id":2,"n":"b","done":false,"price":10},{"id":3,"n":null,"done":false,"price":0}]}\n',
  "rows.jsonl": '{"id":"a","n":3,"tag":"x"}\n{"id":"b","n":1,"tag":"y"}\n{"id":"c","n":2,"tag":"x"}\n',
  "people.csv": "name,age,city\nZoë,31,Köln\nadam,4,Paris\nBob,100,Paris\nÉmile,31,Lyon\n",
  "words.txt": "pear\napple\nPlum\napple\napple\n10 figs\n9 figs\n\n  kiwi\n",
  "abc.txt": "a\nb\nc\nd\ne\n",
  "crlf.txt": "one\r\ntwo words\r\n\r\nthree\r\n",
  "bom.ts": '\uFEFFimport a from "a";\nconst café = "naïve 日本語 😀";\n',
  "no-newline.txt": "first\nlast",
  "my notes é.txt": "todo: café\ncaf\n",
  "empty.txt": "",
  ".hidden": "todo hidden\n",
  "assets/logo.png": new Uint8Array([0x89, 0x50, 0x4e, 0x47, 0, 0, 0x74, 0x6f, 0x64, 0x6f, 0xff, 0x0a]),
};
