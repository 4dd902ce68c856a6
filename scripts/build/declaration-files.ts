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

/** React's types that packages' declarations name and Preact's lack. */
const REACT_TYPES = `
export type ExoticComponent<P = {}> = preact.FunctionComponent<P>;
export type NamedExoticComponent<P = {}> = preact.FunctionComponent<P>;
export type JSXElementConstructor<P> = ComponentType<P>;
export type FunctionComponentElement<P> = preact.VNode<P>;
export type ReactPortal = preact.VNode<any>;
export type DependencyList = readonly unknown[];
export type SyntheticEvent<T extends EventTarget = Element, E extends Event = Event> = JSXInternal.TargetedEvent<T, E>;
export import RefCallback = preact.RefCallback;
export import Provider = preact.Provider;
`;

/** Makes Preact's types take what React's take. There a role is any string, and packages hand such roles to elements. */
function likeReact(path: string, text: string): string {
  if (path === "compat/src/index.d.ts") return text.replace("declare namespace React {", `$&${REACT_TYPES}`);
  return text.replaceAll(
    "role?: Signalish<AriaRole | undefined>",
    "role?: Signalish<AriaRole | (string & {}) | undefined>",
  );
}

function preact(): [string, string][] {
  const paths = globSync(["{,*/}src/*.d.ts", "compat/client.d.ts"], { cwd: PREACT }).map(slashed);
  const packages = ["hooks", "compat"].map((name): [string, string] => [
    `preact/${name}/package.json`,
    '{"types":"src/index.d.ts"}',
  ]);
  return [
    ...paths.map((path): [string, string] => [
      posix.join("preact", path),
      likeReact(path, stripped(join(PREACT, path))),
    ]),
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
