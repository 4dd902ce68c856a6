export type Side = "server" | "client" | "test";

/** The API that an app is written against, named as its imports begin. `capsule` has all of `lakebed`, and more. */
export type Dialect = "lakebed" | "capsule";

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

const SERVER = ["lakebed/server", "lakebed/database"];
const CLIENT = ["lakebed/client", ...PREACT_MODULES];

/** Importing one of these makes an app's dialect `capsule`. */
export const CAPSULE_MODULES = { server: "capsule/server", client: "capsule/client" };

/** The SDK's modules that each side may import. In a test, `vitest` is another name for `lakebed/testing`. */
export const BARE_IMPORTS: Record<Side, string[]> = {
  server: [...SERVER, CAPSULE_MODULES.server],
  client: [...CLIENT, CAPSULE_MODULES.client],
  test: [...SERVER, ...CLIENT, ...Object.values(CAPSULE_MODULES), "lakebed/testing", "capsule/testing", "vitest"],
};

/** What every page loads of the SDK, as the one module that a live app serves it in. */
export const JOINED_SDK = "lakebed/internal/sdk";

/** The code of `<SignIn>`. A client that uses it imports this first, and no other is sent it. */
export const SIGN_IN_MODULE = "lakebed/internal/sign-in";

/** Other names for those modules, in each dialect. */
export const ALIASES: Record<Dialect, ReadonlyMap<string, string>> = {
  lakebed: new Map(),
  capsule: new Map([
    ["react", "preact/compat"],
    ["react-dom", "preact/compat"],
    ["react-dom/client", "preact/compat/client"],
    ["react/jsx-runtime", "preact/jsx-runtime"],
    ["react/jsx-dev-runtime", "preact/jsx-dev-runtime"],
  ]),
};
