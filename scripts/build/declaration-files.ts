import { globSync, readFileSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import ts from "typescript-isolate";
import { compilerOptionsFor } from "../../src/compiler/type-check.ts";
import { reactTypesOf } from "./react-types.ts";

const LIBRARIES = "node_modules/typescript-isolate/lib";
const PREACT = "node_modules/capsule-preact";

const slashed = (path: string) => path.replaceAll(sep, "/");

/** Comments are a quarter of the checker's memory. */
function stripped(path: string): string {
  const text = readFileSync(path, "utf8");
  const references = text.match(/^\/\/\/ <reference .*$/gm) ?? [];
  const file = ts.createSourceFile(path, text.replace(/^\/\/\/.*$/gm, ""), ts.ScriptTarget.Latest);
  return [...references, ts.createPrinter({ removeComments: true }).printFile(file).replace(/^ +/gm, "")].join("\n");
}

function libraries(): [string, string][] {
  const names = new Set(compilerOptionsFor("", "").lib);
  const found: [string, string][] = [];
  for (const name of names) {
    const text = stripped(join(LIBRARIES, `lib.${name}.d.ts`));
    for (const [, referenced = ""] of text.matchAll(/<reference lib="(.+?)"/g)) names.add(referenced);
    found.push([`lib/lib.${name}.d.ts`, text]);
  }
  return found;
}

function preact(): [string, string][] {
  const paths = globSync(["{,*/}src/*.d.ts", "compat/client.d.ts"], { cwd: PREACT }).map(slashed);
  const packages = ["hooks", "compat"].map((name): [string, string] => [
    `preact/${name}/package.json`,
    '{"types":"src/index.d.ts"}',
  ]);
  return [
    ...paths.map((path): [string, string] => [posix.join("preact", path), stripped(join(PREACT, path))]),
    ...packages,
  ];
}

/** Comments stay, so that the agent can read them. */
function sdk(): [string, string][] {
  const config = ts.getParsedCommandLineOfConfigFile(
    "src/sdk/tsconfig.json",
    {},
    { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} },
  );
  const options = { ...config?.options, noEmit: false, declaration: true, emitDeclarationOnly: true };
  const program = ts.createProgram(globSync("src/sdk/{capsule/*,{server,client,testing}/index}.ts"), options);
  const found: [string, string][] = [];
  program.emit(undefined, (path, text) => found.push([slashed(relative("src", path)), text]));
  return found;
}

export function declarationFiles(): Record<string, string> {
  const files = Object.fromEntries([...libraries(), ...preact(), ...sdk()]);
  return { ...files, ...reactTypesOf(files) };
}
