import { describe, expect, it } from "vitest";
import { BLANK_CLIENT, capsuleFiles, movedUp } from "../support/capsules.ts";
import { previewOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const clientOf = (elements: string[], below = "") =>
  capsuleFiles("", {
    "client/index.tsx": `${elements.map((element, index) => `export const C${index} = () => ${element};`).join("\n")}
const f = () => {}; ${BLANK_CLIENT} ${below}`,
  });

async function lint(files, wanted: string) {
  const project = await owner.createProject({ files: {} });
  await project.write(files);
  const { stdout, exitCode } = await project.exec("lint --json");
  return { project, exitCode, found: JSON.parse(stdout).diagnostics.filter(({ code }) => code === wanted) };
}

describe("React's habits", () => {
  const HABITS = [
    ["<textarea onChange={f} />", "Write onInput"],
    ['<input type="email" onChange={f} />', "Write onInput"],
    ['<input {...{}} key="a" onChange={f} />', "Write onInput"],
    ['<input type="range" value={1} onChange={f} />', "slider"],
    ['<select defaultValue="b" />', "pass value and onChange"],
    ['<select multiple value="a" />', "selected on each <option>"],
    ["<path strokeWidth={2} />", "Write stroke-width"],
    ['<stop stopColor="red" />', "Write stop-color"],
    ["<form onBlur={f} />", "Write onFocusOut"],
    ["<input onCompositionEnd={f} />", "isComposing"],
    ['<a download href="/a">a</a>', 'download=""'],
  ];
  const elements = HABITS.map(([element]) => element);

  it("are warnings in lakebed/client, which lint prints and passes", async () => {
    const { found, project } = await lint(clientOf(elements), "preact");
    expect(found).toMatchObject(
      HABITS.map(([, fix], index) => ({ line: index + 1, severity: "warning", message: expect.stringContaining(fix) })),
    );
    const printed = await project.run("lint");
    expect(printed).toMatch(/^client\/index.tsx:1:35: warning: In plain Preact, onChange on <textarea>.*\[preact\]$/m);
    expect(printed).toContain(`0 errors, ${HABITS.length} warnings.`);
  });

  it("are found beside a type error, in a spread constant and in a class", async () => {
    const files = clientOf(
      ["<p onDoubleClick={f} />", '<p translate="no" />', "<><svg {...icon} /><svg {...icon} /></>"],
      '\nconst icon = { strokeLinecap: "round" } as const;\nexport class Old { UNSAFE_componentWillMount() {} }',
    );
    expect((await lint(files, "preact")).found.map(({ line, message }) => [line, message])).toEqual([
      [1, expect.stringContaining("Write onDblClick")],
      [2, expect.stringContaining("translate={false}")],
      [5, expect.stringContaining("Write stroke-linecap")],
      [6, expect.stringContaining("never called")],
    ]);
  });

  it("are not seen in what works", async () => {
    const sound = [
      '<input type="checkbox" onChange={f} />',
      '<input type="date" onChange={f} />',
      '<input type="file" onChange={f} />',
      '<input onInput={f} onChange={f} onBlur={f} defaultValue="a" />',
      '<select value="a" onChange={f} />',
      '<svg viewBox="0 0 1 1" stroke-width={2} style={{ strokeWidth: 2 }} className="a" />',
      "<div tabIndex={0} onBlur={f} />",
      "<Own strokeWidth={2} onChange={f} />",
      '<p>{"<textarea onChange={f} />"}</p>',
    ];
    const { project } = await lint(clientOf(sound, "const Own = (_: Record<string, unknown>) => null;"), "preact");
    expect(await project.run("lint")).toBe("No problems found.\n");
  });

  it("work with preact/compat, and so in capsule/client", async () => {
    expect((await lint(clientOf(elements, 'import "preact/compat";'), "preact")).found).toEqual([]);
    expect((await lint(movedUp(clientOf(elements)), "preact")).found).toEqual([]);
  });
});

describe("Tailwind 3's classes", () => {
  const GONE = [
    ["bg-black bg-opacity-50", "bg-black/50"],
    ["text-sm text-rose-700 hover:text-opacity-75", "hover:text-rose-700/75"],
    ["ring-opacity-5", "ring-black/5"],
    ["md:blur-0", "md:blur-none"],
    ["-order-last", "order-first"],
  ];
  const INVALID = [
    ["bg-[--brand]", "bg-(--brand)"],
    ["[&>p]:text-[length:--size]", "[&>p]:text-(length:--size)"],
    ["grid-cols-[minmax(0,1fr),auto]", "grid-cols-[minmax(0,1fr)_auto]"],
  ];
  const DEAD = [...GONE, ...INVALID];
  const KEPT = "flex-shrink-0 flex-grow overflow-ellipsis bg-gradient-to-r decoration-clone backdrop-opacity-50 shadow";
  const paragraphs = (classes: string[]) => classes.map((names) => `<p class="${names}" />`);
  const lastOf = (names: string) => names.split(" ").at(-1);

  it.each([
    ["lakebed", "warning", 0],
    ["capsule", "error", 1],
  ])("are named in %s/* with their replacements", async (dialect, severity, exitCode) => {
    const elements = paragraphs(DEAD.map(([names]) => names));
    const files = clientOf(elements);
    const result = await lint(dialect === "capsule" ? movedUp(files) : files, "tailwind");
    expect(result.exitCode).toBe(exitCode);
    expect(
      result.found.map(({ line, column, severity, message }) => [line, column, severity, lastOf(message)]),
    ).toEqual(
      DEAD.map(([names, fix], index) => [index + 1, 25 + elements[index].indexOf(lastOf(names)), severity, fix]),
    );
  });

  it("are only a warning outside a class attribute, and are found in a template", async () => {
    const files = clientOf(
      [`<p class={\`a \${f.name}\n  bg-opacity-10\`} />`],
      'export const a = <p>{[1].map(() => ({ dim: "bg-opacity-20" })).length}</p>;',
    );
    expect((await lint(movedUp(files), "tailwind")).found).toMatchObject([
      { line: 2, column: 3, severity: "error" },
      { line: 3, severity: "warning" },
    ]);
  });

  it("are told apart from those that work, an app's own, and words", async () => {
    const sound = [
      ...paragraphs([KEPT, "card my-opacity-50 text-opacity-30", "[--x:1] w-[var(--x)] grid-cols-[repeat(2,1fr)]"]),
      "<p>Use bg-opacity-50 {/* blur-0 */}</p>",
      '<style>{".text-opacity-30 { opacity: 0.3 }"}</style>',
    ];
    expect((await lint(clientOf(sound), "tailwind")).found).toEqual([]);
  });

  it("are judged as the compiler treats them", async () => {
    const { url } = await previewOf(clientOf(paragraphs([...DEAD.flat(), KEPT])));
    const css = (await (await anonymous(`${url}__lakebed/client/any`)).json()).css.replaceAll("\\", "");
    for (const [names] of GONE) expect(css).not.toContain(`.${lastOf(names)}`);
    for (const name of [...DEAD.map(([, fix]) => fix), ...KEPT.split(" ")]) expect(css).toContain(`.${name}`);
    for (const invalid of ["background-color: --brand;", "font-size: --size;", "minmax(0,1fr),auto;"])
      expect(css).toContain(invalid);
  });
});
