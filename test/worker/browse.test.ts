import { expect, it } from "vitest";
import { capsuleFiles, todoFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const withClient = (client: string) => owner.createProject({ files: capsuleFiles("", { "client/index.tsx": client }) });

it("prints the page after the steps, on scratch data", async () => {
  const project = await owner.createProject({ files: todoFiles() });
  expect(
    await project.run('browse --as Alice fill "New todo" "Buy milk" submit fill new -5 click Add check "Buy milk"'),
  ).toBe(
    `/ "Todos"
heading "Todos of Alice"
link "About" -> /about
form
  New todo
  textbox "New todo" = ""
  button "Add"
list
  listitem: checkbox "Buy milk" (checked) | Buy milk
  listitem: checkbox "-5" | -5
`,
  );
  expect(await project.run("browse --as Alice")).not.toContain("Buy milk");
  await project.run("build");
  expect(await project.run("db")).toBe("todos: 0 rows\n");
});

it("opens routes, follows links and changes user", async () => {
  const project = await owner.createProject({ files: todoFiles() });
  expect(await project.run("browse /about")).toContain("A small list.");
  expect(await project.run("browse click About")).toMatch(/^\/about[\s\S]*A small list/);
  expect(await project.run("browse fill todo Secret press Enter as Bob")).not.toContain("Secret");
  expect(await project.run("browse fill todo Secret press Enter as Bob as guest")).toContain('checkbox "Secret"');
});

it("fails on a step that cannot be done, and shows the page", async () => {
  const project = await owner.createProject({ files: todoFiles() });
  const missing = await project.exec("browse click Remove");
  expect(missing).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/button "Add"[\s\S]*Cannot click "Remove": nothing matches/),
  });
  const twice = "browse fill todo Tea submit fill todo Tea submit check";
  expect((await project.exec(`${twice} Tea`)).stdout).toContain("2 elements match");
  expect(await project.run(`${twice} 'Tea#2'`)).toMatch(/checkbox "Tea" \| Tea\n.*\(checked\)/);
  expect((await project.exec("browse tap Add")).stderr).toContain('"tap" is not a step');
});

it("fails on errors that the app does not handle, with their lines", async () => {
  const todos = await owner.createProject({ files: todoFiles() });
  const rejected = await todos.exec("browse click Add");
  expect(rejected.exitCode).toBe(1);
  expect(rejected.stdout).toMatch(/server\/index.ts:\d+:\d+: mutation add failed: Write something first/);

  const project = await withClient(
    'export function App() {\n  console.warn("careful", { a: 1 });\n  const list: string[] = JSON.parse("null");\n  return <p>{list.length}</p>;\n}',
  );
  const { stdout, exitCode } = await project.exec("browse");
  expect(exitCode).toBe(1);
  expect(stdout).toContain("[warn] careful { a: 1 }");
  expect(stdout).toMatch(/client\/index.tsx:4:\d+: TypeError: /);
});

it("does not call a page of pictures blank", async () => {
  const client = 'export const App = () => <svg aria-hidden="true"><circle r="5" /></svg>;';
  const project = await owner.createProject({ files: capsuleFiles("", { "client/index.tsx": client }) });
  expect(await project.run("browse")).toMatch(/unchecked.*\s+pictures/);
});

it.each([
  ["is blank", "export const App = () => <div />;", "The page is blank"],
  ["throws as it loads", 'throw new Error("at load");\nexport const App = () => <p>Hi</p>;', "client/index.tsx:1:"],
  [
    "throws in an effect",
    'import { useEffect } from "preact/hooks"; export function App() { useEffect(() => { throw new Error("in effect"); }, []); return <p>Hi</p>; }',
    "in effect",
  ],
  [
    "renders for ever",
    'import { useState } from "preact/hooks"; export function App() { const [n, set] = useState(0); Promise.resolve().then(() => set(n + 1)); return <p>{n}</p>; }',
    "computed for more than",
  ],
])("fails on a page that %s", async (_, client, message) => {
  const { stdout, exitCode } = await (await withClient(client)).exec("browse");
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining(message)]);
});

it("reports canvas, layout and other sites as unchecked, and passes", async () => {
  const project = await withClient(`import { useEffect, useRef } from "preact/hooks";
export function App() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const pen = canvas.current!.getContext("2d")!;
    const { width } = canvas.current!.getBoundingClientRect();
    new ResizeObserver(() => {}).observe(canvas.current!);
    pen.createLinearGradient(0, 0, width, 1).addColorStop(0, "red");
    const draw = () => { pen.fillRect(0, 0, pen.measureText("a").width + 1, 1); requestAnimationFrame(draw); };
    draw();
    canvas.current!.scrollIntoView();
  }, []);
  return <><canvas ref={canvas} width={300} /><button onClick={() => fetch("https://weather.test/today")}>Weather</button></>;
}`);
  const { unchecked, errors } = JSON.parse(await project.run("browse click Weather --json"));
  expect([unchecked.sort(), errors]).toEqual([["canvas", "layout", "requests to weather.test"], []]);
});

it("has streams and multipart forms, and leaves compression unchecked", async () => {
  const project = await withClient(`import { useState } from "preact/hooks";
export function App() {
  const [read, setRead] = useState("");
  async function send(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    void new Response(new Blob(["x"]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
    const { body, headers } = new Response(new FormData(event.currentTarget));
    setRead("Read " + (await new Response(body, { headers }).formData()).get("note"));
  }
  return <form onSubmit={send}><input name="note" defaultValue="é" /><button>Send</button><output>{read}</output></form>;
}`);
  const report = await project.run("browse click Send --json");
  expect(report).toContain("Read é");
  expect(JSON.parse(report)).toMatchObject({ unchecked: ["streams"], errors: [] });
});

it("parses markup and style sheets, though it starts without their parsers", async () => {
  const project = await withClient(`export function App() {
  const style = Object.assign(document.createElement("style"), { textContent: "p { color: red } a { top: 0 }" });
  const title = new DOMParser().parseFromString("<title>Tea &amp; cake</title>", "text/html").querySelector("title");
  return <main>
    <div dangerouslySetInnerHTML={{ __html: '<h2>Caf&eacute;</h2><a href="/menu">Menu</a>' }} />
    <p>{style.sheet?.cssRules.length} rules, {title?.textContent}, {document.createElement("canvas").width}</p>
  </main>;
}`);
  expect(await project.run("browse")).toContain('heading "Café"\nlink "Menu" -> /menu\n2 rules, Tea & cake, 300\n');
});

it("has forms, dialogs, timers and storage", async () => {
  const project = await withClient(`import { useState } from "preact/hooks";
export function App() {
  const [sent, setSent] = useState("");
  function send(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    if (!confirm("Send it?")) return;
    localStorage.setItem("sent", JSON.stringify(Object.fromEntries(new FormData(event.currentTarget))));
    event.currentTarget.reset();
    setTimeout(() => setSent(localStorage.sent), 5000);
  }
  return <form onSubmit={send}>
    <label for="mail">Email</label><input id="mail" name="mail" type="email" required />
    <textarea name="note" placeholder="Note" defaultValue="none" />
    <select name="size" aria-label="Size"><option>Small</option><option value="l">Large</option></select>
    <label><input type="radio" name="hand" value="left" defaultChecked /> Left</label>
    <label><input type="radio" name="hand" value="right" /> Right</label>
    <button>Send</button><p class="hidden">Unseen</p><output>{sent}</output>
  </form>;
}`);
  expect((await project.exec("browse click Send")).stdout).toContain(
    'form was not sent: the field "Email" is required',
  );
  const steps = "browse fill Email a@b.test select Size Large check Right click Send";
  expect(await project.run(steps)).not.toMatch(/Unseen|"hand"/);
  const page = await project.run(`${steps} wait 5000`);
  expect(page).toContain('{"mail":"a@b.test","note":"none","size":"l","hand":"right"}');
  expect(page).toContain('textbox "Email" = ""');
  expect(page).toContain('confirm("Send it?") was accepted');
});
