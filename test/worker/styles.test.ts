import { describe, expect, it } from "vitest";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { anonymous, owner } from "../support/worker.ts";

const page = (classes: string, above = "") =>
  `import "lakebed/client";${above}\nexport function App() { return <p class="${classes}">Hello</p>; }`;

async function previewOf(files: Record<string, string | Uint8Array>) {
  const project = await owner.createProject({ files: capsuleFiles("", files) });
  await project.run("build");
  const { previewUrl } = await project.detail();
  const get = (path: string, init?: RequestInit) => anonymous(previewUrl + path.replace(/^\//, ""), init);
  const { css } = await (await get("__lakebed/client/any.json")).json();
  return { project, get, css };
}

describe("style sheets", () => {
  it("takes client/styles.css as Tailwind's entry, with a theme, variants and the sheets that it imports", async () => {
    const { css, project } = await previewOf({
      "client/index.tsx": page("bg-brand loud:underline card", 'import "./first.css";'),
      "client/first.css": '@reference "./styles.css";\n.first { color: red }',
      "client/parts/card.css": ".card { @apply p-4 text-brand; }",
      "client/styles.css": `@import "tailwindcss";
@import url("https://fonts.example.test/css?family=A:wght@400;700");
@import "parts/card";
@theme { --color-brand: #0a7; }
@custom-variant loud (&:where([data-loud] *));
.last { color: blue }`,
    });
    expect(css).toMatch(/^@import url\("https:\/\/fonts\.example\.test\/css\?family=A:wght@400;700"\);/);
    expect(css).toMatch(/\.bg-brand \{\s*background-color: var\(--color-brand\)/);
    expect(css).toContain("[data-loud]");
    expect(css).toMatch(/\.first \{.*\.card \{\s*padding:.*\.last \{/s);
    expect(css.match(/box-sizing: border-box/g)).toHaveLength(1);
    expect(await project.run("lint")).toBe("No problems found.\n");
  });

  it("has the typography plugin, which `prose` turns on in a capsule/* app", async () => {
    const asked = await previewOf({
      "client/index.tsx": page("prose"),
      "client/styles.css": '@plugin "@tailwindcss/typography";',
    });
    const unasked = await previewOf(movedUp({ "client/index.tsx": page("prose") }));
    const released = await previewOf({ "client/index.tsx": page("prose") });
    expect([asked, unasked, released].map(({ css }) => css.includes("--tw-prose-body"))).toEqual([true, true, false]);
  });

  it("has `dark:` follow the system unless the app sets the class itself", async () => {
    const followsSystem = async (code: string) =>
      (
        await previewOf({ "client/index.tsx": page("dark:p-4", `export const use = (theme) => { ${code} };`) })
      ).css.includes("prefers-color-scheme");
    expect(await followsSystem('document.body.classList.add("open"); return theme ? "dark" : "light";')).toBe(true);
    expect(await followsSystem('document.body.classList.toggle("dark", theme);')).toBe(false);
    expect(await followsSystem('const root = document.documentElement; root.classList.add(theme ?? "dark");')).toBe(
      false,
    );
    expect(await followsSystem('return <div class={theme ? "dark" : ""} />;')).toBe(false);
  });

  it("gives the same sheet for a file with a byte order mark and CRLF", async () => {
    const text = '@import "./thème clair.css";\n@theme {\n  --color-brand: #0a7;\n}\n';
    const sheetOf = async (styles: string) =>
      (
        await previewOf({
          "client/index.tsx": page("bg-brand"),
          "client/thème clair.css": ".a { top: 0 }",
          "client/styles.css": styles,
        })
      ).css;
    expect(await sheetOf(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toBe(await sheetOf(text));
    expect(await sheetOf(text.replaceAll("\n", "\r"))).toBe(await sheetOf(text));
  });

  it("names the file and the line of a mistake", async () => {
    const project = await owner.createProject({
      files: capsuleFiles("", { "client/index.tsx": page("p-4", 'import "./styles.css";') }),
    });
    for (const [css, said] of [
      [".a {}\n.b { @apply bg-brnd; }", /client\/styles\.css:2:13.*bg-brnd/],
      [".a {}\n.b { color: red;", /client\/styles\.css:2:.*Missing closing \}/],
      ['\n@import "./gone.css";', /client\/styles\.css:2:.*Cannot find "\.\/gone\.css"/],
      ['\n@import "tw-animate-css";', /client\/styles\.css:2:.*npm install tw-animate-css/],
      ["\n\n.a { background: url(gone.png) }", /client\/styles\.css:3:.*Cannot find "gone\.png"/],
      ['\n@plugin "daisyui";', /client\/styles\.css:2:.*Only @tailwindcss\/typography/],
      ['@config "../tailwind.config.js";', /client\/styles\.css:1:.*Put the theme in @theme/],
    ] as const) {
      await project.write({ "client/styles.css": css });
      expect(await project.exec("build"), css).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(said) });
    }
  });

  it("still builds a lakebed/* app that holds a broken client/styles.css and never imported it", async () => {
    const { css, project } = await previewOf({
      "client/index.tsx": page("p-4"),
      "client/styles.css": ".a { @apply nothing; }",
    });
    expect(css).toContain(".p-4");
    expect(await project.run("lint")).toMatch(/client\/styles\.css:1:13.*warning.*nothing/);
  });
});

describe("assets", () => {
  it("serves what a sheet or a script names, and leaves out a font's older formats", async () => {
    const { css, get, project } = await previewOf({
      "client/index.tsx": page("p-4", 'import sound from "./ding.mp3"; console.log(sound.length);'),
      "client/ding.mp3": "0123456789",
      "client/fonts/Café Sans.woff2": "new",
      "public/paper.png": "paper",
      "client/styles.css": `/* url(old.png) */
@font-face { font-family: C; src: url("fonts/Café Sans.woff2") format("woff2"), url(fonts/gone.woff) format("woff"); }
.a { background: url(/paper.png), url("data:image/svg+xml,%3Csvg fill='url(%23a)'/%3E"), url(/api/picture); content: "url(no.png)" }`,
    });
    const urls = Array.from(css.matchAll(/url\("(\/__lakebed[^"]+)"\)/g), ([, url]) => url);
    const answers = await Promise.all(urls.map((url) => get(url)));
    expect(answers.map(({ headers }) => headers.get("content-type"))).toEqual(["font/woff2", "image/png"]);
    expect(await Promise.all(answers.map((answer) => answer.text()))).toEqual(["new", "paper"]);
    expect(css).toContain(`fill='url(%23a)'/%3E"), url(/api/picture)`);
    expect(await project.run("lint")).toBe("No problems found.\n");

    const part = async (range: string) => {
      const answer = await get("__lakebed/assets/client/ding.mp3", { headers: { range } });
      return [answer.status, answer.headers.get("content-range"), await answer.text()];
    };
    expect(await part("bytes=2-4")).toEqual([206, "bytes 2-4/10", "234"]);
    expect(await part("bytes=-3")).toEqual([206, "bytes 7-9/10", "789"]);
    expect(await part("bytes=10-")).toEqual([416, "bytes */10", ""]);
  });

  it("serves public/ at the root, after endpoints, and sandboxed on the builder's origin", async () => {
    const endpoint = 'endpoints: { a: endpoint({ method: "GET", path: "/taken.txt" }, () => text("endpoint")) }';
    const paths = [
      "menú del día.txt",
      ".well-known/security.txt",
      "press/index.html",
      "taken.txt",
      ".secret",
      "index.html",
    ];
    const files = Object.fromEntries(paths.map((path) => [`public/${path}`, path]));
    const project = await owner.createProject({ files: capsuleFiles(endpoint, files) });
    const { url } = JSON.parse(await project.run("deploy --json"));
    const textAt = async (path: string) => (await anonymous(url + encodeURI(path))).text();
    expect(await textAt("menú del día.txt")).toBe("menú del día.txt");
    expect(await textAt("menú del día.txt".normalize("NFD"))).toBe("menú del día.txt");
    expect(await textAt(".well-known/security.txt")).toBe(".well-known/security.txt");
    expect(await textAt("taken.txt")).toBe("endpoint");
    expect(await textAt(".secret")).toBe("Not found");
    expect(await textAt("index.html")).toContain("<!doctype html>");

    const press = await anonymous(`${url}press/`);
    expect([await press.text(), press.headers.get("content-security-policy")]).toEqual([
      "press/index.html",
      expect.stringMatching(/^sandbox/),
    ]);
    expect(
      (await anonymous(`${url}press/`, { headers: { "if-none-match": press.headers.get("etag") ?? "" } })).status,
    ).toBe(304);
  });
});
