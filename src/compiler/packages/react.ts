// What a package gets for React's modules, as CommonJS, so that a name which Preact lacks is undefined and no link error.
import { REACT_IS_SCRIPT, REACT_SCRIPT } from "../../generated/packages.ts";

const REACT = `${REACT_SCRIPT}module.exports = made.reactOn(require("preact/compat").default, require("preact").options);`;

const JSX = `require("react"); module.exports = { ...require("preact/jsx-runtime") };`;

const CLIENT = `require("react"); module.exports = { ...require("preact/compat/client").default };`;

const SERVER = `
exports.renderToString = exports.renderToStaticMarkup = () => {
  throw new Error("A package called react-dom/server, which a capsule does not have");
};`;

const COMPILER = `
const { useState } = require("react");
exports.c = (size) => useState(() => Array(size).fill(Symbol.for("react.memo_cache_sentinel")))[0];`;

const IS = `${REACT_IS_SCRIPT}module.exports = made.reactIsOn(require("react"));`;

const STAND_INS: [specifiers: RegExp, name: string, code: string][] = [
  [/^(?:react|react-dom|use-sync-external-store(?:\/shim)?)(?:\/index(?:\.js)?)?$/, "react", REACT],
  [/^react\/jsx-(?:dev-)?runtime(?:\.js)?$/, "react/jsx-runtime", JSX],
  [/^react-dom\/client(?:\.js)?$/, "react-dom/client", CLIENT],
  [/^react-dom\/server(?:\.\w+)*$/, "react-dom/server", SERVER],
  [/^react\/compiler-runtime$/, "react/compiler-runtime", COMPILER],
  [/^react-is$/, "react-is", IS],
];

export function reactModuleOf(specifier: string): { name: string; code: string } | undefined {
  const [, name, code] = STAND_INS.find(([specifiers]) => specifiers.test(specifier)) ?? [];
  return name && code ? { name, code } : undefined;
}
