// What a line of `dependencies`, or a word after `npm install`, asks for.
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { clip } from "../lib/words.ts";
import { ApiError } from "../protocol/errors.ts";

const NAME = /^(?:@[\w~-][\w.~-]*\/)?[A-Za-z\d~-][\w.~-]*$/;
const MAX_NAME_CHARACTERS = 214;
const TAG = /^[a-z][\w.-]*$/i;

const isName = (name: string) => name.length <= MAX_NAME_CHARACTERS && NAME.test(name);

/** What to ask the registry for. */
export interface Wanted {
  /** Under an alias, it is not the name that imports it. */
  name: string;
  /** Or a tag. */
  range: string;
}

export const isTag = (range: string): boolean => validRange(range, { loose: true }) === null;

function split(spec: string): Wanted {
  const at = spec.indexOf("@", 1);
  return at < 0 ? { name: spec, range: "" } : { name: spec.slice(0, at), range: spec.slice(at + 1) };
}

/** It is unset for what no registry has: git, a URL, a file or a workspace. */
export function wantedBy(name: string, spec: string): Wanted | undefined {
  const wanted = spec.startsWith("npm:") ? split(spec.slice("npm:".length)) : { name, range: spec };
  const range = wanted.range.trim() || "*";
  const isInRegistry = (!isTag(range) || TAG.test(range)) && !/\.(?:tgz|tar|tar\.gz)$/.test(spec || name);
  return isInRegistry && isName(name) && isName(wanted.name) ? { name: wanted.name, range } : undefined;
}

export const ONLY_THE_REGISTRY = "Only the registry's packages can be installed, and none from git, a URL or a file";

export interface Request {
  name: string;
  /** As package.json would have it. It is empty when only a name was typed. */
  spec: string;
  wanted: Wanted;
}

/** `name`, `name@range`, `name@tag` or `name@npm:other@range`. */
export function parseRequest(typed: string): Request {
  const { name, range: spec } = split(typed);
  const wanted = wantedBy(name, spec);
  if (wanted) return { name, spec, wanted };
  const [, meant] = /^(@[^/]+\/[^/@]+|[^/@:.][^/@:]*)\/[^:]+$/.exec(typed) ?? [];
  const advice = meant && isName(meant) ? `For a part of a package, install all of it: ${meant}. ` : "";
  throw new ApiError(
    "bad_request",
    `"${clip(typed, 200)}" is not a name or name@version. ${advice}${ONLY_THE_REGISTRY}`,
  );
}

/** Whatever was once chosen for a tag goes on fitting it. */
export const fits = (version: string, range: string): boolean =>
  range === "*" || isTag(range) || satisfies(version, range, { loose: true });

const PREACT = "Preact, which runs React's packages";

/** What stands in for each package that the builder never downloads. */
const PROVIDED = new Map([
  ["react", PREACT],
  ["react-dom", PREACT],
  ["@types/react", "Preact's types"],
  ["@types/react-dom", "Preact's types"],
  ["@types/node", "the types of the globals that an app has"],
  ["preact", "its own Preact"],
  ["lakebed", "its own lakebed/*"],
  ["capsule", "its own capsule/*"],
  ["tailwindcss", "its own Tailwind 4"],
  ["@tailwindcss/typography", "the plugin itself"],
  ["vitest", "`tests`, which runs Vitest's API"],
]);

export const isProvided = (name: string): boolean => PROVIDED.has(name);

export const providedNote = (name: string): string =>
  `${name} is provided, so there is nothing to install: the builder has ${PROVIDED.get(name)}.`;
