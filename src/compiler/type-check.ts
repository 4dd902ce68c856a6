import type { Diagnostic } from "../protocol/diagnostics.ts";
import { ALIASES, type Dialect, PREACT_MODULES } from "../protocol/sdk.ts";
import { ASSET_EXTENSIONS } from "./layout.ts";

/** What an app uses of its packages' declarations. */
export interface PackageTypes {
  hash: string;
  /** By a path with no extension, which starts with the package's name. */
  files: ReadonlyMap<string, { text: string; version: string }>;
  /** The file for each specifier. */
  paths: Record<string, string>;
  /** The specifiers whose names are all `any`. */
  untyped: string[];
  /** The packages that are untyped because they passed the budget. */
  tooLarge: string[];
}

export interface TypeCheckInput {
  /** The capsule's folder. */
  root: string;
  dialect: Dialect;
  /** Every file that may be imported, by path relative to /app. `version` changes whenever `text` does. */
  files: ReadonlyMap<string, { text: string; version: string }>;
  roots: string[];
  packages?: PackageTypes;
  /** Other files that the roots are known to import. */
  imported?: string[];
  /** Files that the app does not import. A syntax error in one does not keep the others from being checked. */
  outsideApp?: ReadonlySet<string>;
}

export const UNCHECKED_CODE = "checker";

export const NESTED_TOO_DEEPLY = "A type or an expression here is nested too deeply for the type checker";

/** What a checker gives in place of its findings when it cannot run. */
export const typesUnchecked = ({ roots }: TypeCheckInput, why: string, path = roots[0] ?? ""): Diagnostic[] => [
  { path, line: 1, column: 1, severity: "warning", code: UNCHECKED_CODE, message: why },
];

/** All that the product asks of a type checker, so that another can take its place. */
export type TypeCheck = (input: TypeCheckInput) => Promise<Diagnostic[]>;

const PREACT_TYPES: Record<string, string> = {
  preact: "src/index.d.ts",
  "preact/compat/client": "compat/client.d.ts",
  "preact/jsx-dev-runtime": "jsx-runtime/src/index.d.ts",
};

/** `scripts/build/react-types.ts` makes them. */
const REACT_TYPES = "compat/src/react.d.ts";

const preactFileOf = (module: string) => PREACT_TYPES[module] ?? `${module.slice("preact/".length)}/src/index.d.ts`;
const reactFileOf = (module: string) => (module === "preact/compat" ? REACT_TYPES : preactFileOf(module));

/** How one package's declarations import another's, and React's in either dialect. */
export const PACKAGE_PREFIX = "~packages/";

function preactPaths(sdk: string, dialect: Dialect): Record<string, string[]> {
  const files = [
    ...PREACT_MODULES.map((name) => [name, preactFileOf(name)]),
    ...Array.from(ALIASES[dialect], ([name, module]) => [name, reactFileOf(module)]),
    ...Array.from(ALIASES.capsule, ([name, module]) => [PACKAGE_PREFIX + name, reactFileOf(module)]),
  ];
  return Object.fromEntries(files.map(([name, file]) => [name, [`${sdk}/preact/${file}`]]));
}

/** Declarations that hold for a whole app, whatever each file imports. The second has React's global types. */
export const DIALECT_DECLARATIONS: Record<Dialect, string[]> = {
  lakebed: [],
  capsule: ["sdk/capsule/context.d.ts", `preact/${REACT_TYPES}`],
};

/** As in a tsconfig.json. `sdk` and `capsule` are the folders of the SDK's declarations and of the capsule. */
export const compilerOptionsFor = (sdk: string, capsule: string, dialect: Dialect = "lakebed") => ({
  strict: true,
  target: "es2024",
  lib: ["es2024", "esnext.array", "es2025.collection", "es2025.iterator", "esnext.disposable", "dom"],
  module: "esnext",
  moduleResolution: "bundler",
  moduleDetection: "force",
  jsx: "react-jsx",
  jsxImportSource: "preact",
  allowImportingTsExtensions: true,
  allowJs: true,
  resolveJsonModule: true,
  forceConsistentCasingInFileNames: false,
  skipLibCheck: true,
  noEmit: true,
  types: [],
  paths: {
    "lakebed/database": [`${sdk}/sdk/server/database.d.ts`],
    "lakebed/*": [`${sdk}/sdk/*/index.d.ts`],
    "capsule/*": [`${sdk}/sdk/capsule/*.d.ts`],
    vitest: [`${sdk}/sdk/testing/index.d.ts`],
    ...preactPaths(sdk, dialect),
    "preact/*": [`${sdk}/preact/*/src/index.d.ts`],
    [`${PACKAGE_PREFIX}*`]: [`${sdk}/packages/*.d.ts`],
    "/*": [`${capsule}/*`],
  },
});

const TEST_GLOBALS = ["describe", "it", "test", "expect", "beforeAll", "beforeEach", "afterEach", "afterAll"];

/** What a capsule may use without importing it. It must not import the capsule, or each edit would recheck it all. */
export const AMBIENT_DECLARATIONS = [
  'declare module "*.css" {}',
  ...ASSET_EXTENSIONS.flatMap((extension) => [extension, extension.toUpperCase()]).map(
    (extension) => `declare module "*${extension}" { const url: string; export default url; }`,
  ),
  ...TEST_GLOBALS.map((name) => `declare const ${name}: typeof import("lakebed/testing").${name};`),
  'declare const __testCtx: import("lakebed/server").ServerContext;',
].join("\n");

/** Types `__testCtx` from the schema, in a test file alone. It goes last, so that no position moves. */
export function withTestContext(text: string): string {
  if (!text.includes("__testCtx") || /\b(?:const|let|var)\s+__testCtx\b/.test(text)) return text;
  return `${text}\n;declare const __testCtx: import("lakebed/testing").TestContext<typeof import("/server/index").default>;`;
}
