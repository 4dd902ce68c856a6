export type Side = "server" | "client" | "test";

const SERVER = ["lakebed/server", "lakebed/database"];

export const PREACT_MODULES = [
  "preact",
  "preact/hooks",
  "preact/compat",
  "preact/compat/client",
  "preact/jsx-runtime",
  "preact/jsx-dev-runtime",
  "preact/debug",
  "preact/devtools",
];
const CLIENT = ["lakebed/client", ...PREACT_MODULES];

/** The packages that each side of a capsule may import. In a test, `vitest` is another name for `lakebed/testing`. */
export const BARE_IMPORTS: Record<Side, string[]> = {
  server: SERVER,
  client: CLIENT,
  test: [...SERVER, ...CLIENT, "lakebed/testing", "vitest"],
};
