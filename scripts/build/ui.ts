import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { build } from "esbuild";
import { PACKAGE_ALIASES } from "./aliases.ts";
import type { BuildStep } from "./step.ts";

const PUBLIC = "dist/public";

/** The builder's page: index.html, and the hashed files under ui/ that it names. */
export const ui: BuildStep = {
  name: "ui",
  inputs: ["src/ui/**", "src/{http,protocol,lib}/**", "scripts/build/{ui,aliases}.ts"],
  outputs: [`${PUBLIC}/index.html`],
  async run() {
    const template = readFileSync("src/ui/index.html", "utf8");
    // The template names its script, styles and icon by source path.
    const references = /(?<=(?:src|href)=")\.\/[^"]+/g;
    const sourceOf = (reference: string) => posix.join("src/ui", reference);

    const { metafile, outputFiles } = await build({
      entryPoints: [...template.matchAll(references)].map(([reference]) => sourceOf(reference)),
      outdir: `${PUBLIC}/ui`,
      entryNames: "[name]-[hash]",
      loader: { ".woff2": "file", ".svg": "copy" },
      alias: PACKAGE_ALIASES,
      bundle: true,
      splitting: true,
      format: "esm",
      target: "es2024",
      minify: true,
      metafile: true,
      // A running builder serves these files, so they are replaced only by a build that has succeeded.
      write: false,
      logLevel: "warning",
    });

    const withSchemas = Object.entries(metafile.inputs).find(([, { imports }]) =>
      imports.some(({ original }) => original === "zod"),
    );
    if (withSchemas) throw new Error(`${withSchemas[0]} would bring zod into the page. Import only types from it`);

    const page = template.replace(references, (reference) => {
      const source = sourceOf(reference);
      const built = Object.entries(metafile.outputs).find(([, output]) => output.entryPoint === source);
      if (!built) throw new Error(`esbuild wrote nothing for ${source}`);
      return built[0].slice(PUBLIC.length);
    });
    rmSync(`${PUBLIC}/ui`, { recursive: true, force: true });
    mkdirSync(`${PUBLIC}/ui`, { recursive: true });
    for (const { path, contents } of outputFiles) writeFileSync(path, contents);
    writeFileSync(`${PUBLIC}/index.html`, page);
  },
};
