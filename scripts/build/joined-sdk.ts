import { type BuildOptions, build } from "esbuild";
import { JOINED_SDK } from "../../src/protocol/sdk.ts";

/** Gives esbuild the modules that are bundled already, by their names. */
const from = (modules: Record<string, string>, names: string[]): BuildOptions => ({
  bundle: true,
  write: false,
  minify: true,
  format: "esm",
  target: "es2023",
  tsconfigRaw: {},
  plugins: [
    {
      name: "sdk",
      setup({ onResolve, onLoad }) {
        onResolve({ filter: /./ }, ({ path }) =>
          names.includes(path) ? { path, namespace: "sdk" } : { path, external: true },
        );
        onLoad({ filter: /./, namespace: "sdk" }, ({ path }) => ({ contents: modules[path] }));
      },
    },
  ],
});

async function outlineOf(modules: Record<string, string>, name: string) {
  const { metafile } = await build({
    ...from(modules, Object.keys(modules)),
    entryPoints: [name],
    outfile: "sdk.js",
    metafile: true,
  });
  return {
    exports: Object.values(metafile.outputs)[0]?.exports ?? [],
    reached: Object.keys(metafile.inputs).map((input) => input.replace(/^sdk:/, "")),
  };
}

/**
 * These modules and all that they import as one file, so that a first visit needs one request for them. Under each
 * one's name goes a facade, which passes on its exports.
 */
export async function joinedSdk(modules: Record<string, string>, entries: string[]) {
  const names = [
    ...new Set((await Promise.all(entries.map((name) => outlineOf(modules, name)))).flatMap(({ reached }) => reached)),
  ];
  const facades: Record<string, string> = {};
  const lines: string[] = [];
  let count = 0;
  for (const name of names) {
    const aliases = (await outlineOf(modules, name)).exports.map((exported) => [exported, `_${count++}`]);
    lines.push(`export { ${aliases.map(([exported, alias]) => `${exported} as ${alias}`)} } from "${name}";`);
    facades[name] = `export{${aliases.map(([exported, alias]) => `${alias} as ${exported}`)}}from'${JOINED_SDK}'`;
  }
  const { outputFiles } = await build({ ...from(modules, names), stdin: { contents: lines.join("\n") } });
  return { code: outputFiles?.[0]?.text ?? "", facades };
}
