import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const FIXTURES = join(import.meta.dirname, "fixtures");

export interface Fixture {
  name: string;
  /** By path in a capsule. */
  files: Record<string, string>;
}

/** A fixture is one file, or a folder of files that import each other. Its files go in a capsule's client/. */
export function readFixture(name: string): Fixture {
  const paths = statSync(join(FIXTURES, name)).isFile()
    ? [name]
    : readdirSync(join(FIXTURES, name)).map((file) => `${name}/${file}`);
  const files = paths.map((path) => [`client/${path}`, readFileSync(join(FIXTURES, path), "utf8")]);
  return { name, files: Object.fromEntries(files) };
}

export const fixtureNames = (): string[] => readdirSync(FIXTURES).sort();
