import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "es-module-lexer/js";
import { type BuildOptions, build } from "esbuild";
import { BARE_IMPORTS, PREACT_MODULES, SIGN_IN_MODULE } from "../../src/protocol/sdk.ts";
import { guestLibraries } from "./guest-libraries.ts";
import { joinedSdk } from "./joined-sdk.ts";
import { pageParsers, WITHOUT_PARSERS } from "./page-parsers.ts";
import { type BuildStep, writeGenerated } from "./step.ts";

/** Global names that are no members of the global object. Only a script can declare one, and a page's modules set them. */
const GUEST_VARIABLES = "let Notification;";

const MODULES = "Record<string, string>";

/** One file. What a capsule could import itself stays an import, so that there is one copy of it. */
async function bundle(entry: string, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    minify: true,
    format: "esm",
    target: "es2023",
    jsx: "automatic",
    jsxImportSource: "preact",
    tsconfigRaw: {},
    external: BARE_IMPORTS.test,
    logLevel: "warning",
    ...options,
  });
  return outputFiles?.[0]?.text ?? "";
}

async function bundles(entries: Record<string, string>): Promise<Record<string, string>> {
  return Object.fromEntries(
    await Promise.all(Object.entries(entries).map(async ([name, entry]) => [name, await bundle(entry)])),
  );
}

const fileOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier));
const script = (entry: string) => bundle(entry, { format: "iife", external: [] });

/** Bundles what runs inside a capsule, for QuickJS and for browsers. */
export const sdk: BuildStep = {
  name: "sdk",
  inputs: [
    "src/sdk/**",
    "src/{http,protocol,lib}/**",
    "scripts/build/{sdk,joined-sdk,guest-libraries,page-parsers}.ts",
  ],
  outputs: ["guest", "browser", "kit", "render", "real-page", "axe", "deploy", "packages", "tailwind"].map(
    (name) => `src/generated/${name}.ts`,
  ),
  async run() {
    writeGenerated("guest", {
      GUEST_BOOT: { type: "string", value: `${GUEST_VARIABLES}${await script("src/sdk/guest/boot.ts")}` },
      LIBRARY_CODE: { type: MODULES, value: await guestLibraries(bundle) },
      SERVER_MODULES: {
        type: MODULES,
        value: await bundles({
          "lakebed/server": "src/sdk/server/index.ts",
          "capsule/server": "src/sdk/capsule/server.ts",
          "lakebed/database": "src/sdk/server/database.ts",
          "lakebed/internal/dispatch": "src/sdk/server/dispatch.ts",
          "lakebed/internal/ai": "src/sdk/ai/generate.ts",
          "lakebed/internal/migrate": "src/sdk/server/migrate.ts",
        }),
      },
    });

    const client = await bundles({
      ...Object.fromEntries(PREACT_MODULES.map((name) => [name, fileOf(`capsule-${name}`)])),
      "lakebed/client": "src/sdk/client/index.ts",
      "capsule/client": "src/sdk/capsule/client.ts",
      [SIGN_IN_MODULE]: "src/sdk/sign-in/index.tsx",
      "lakebed/internal/mount": "src/sdk/client/mount.tsx",
    });
    const pages = {
      bridge: await script("src/sdk/frame/bridge.ts"),
      stray: await script("src/sdk/frame/stray.ts"),
      holder: await script("src/sdk/holder/start.ts"),
      opener: await script("src/sdk/holder/opener.ts"),
      early: await script("src/sdk/site/early.ts"),
      site: await script("src/sdk/site/main.ts"),
    };
    const version = createHash("sha256")
      .update(JSON.stringify([client, pages]))
      .digest("hex")
      .slice(0, 16);
    writeGenerated("browser", {
      CLIENT_MODULES: { type: MODULES, value: client },
      JOINED_SDKS: {
        type: 'Record<"plain" | "withCompat", { code: string; facades: Record<string, string> }>',
        value: {
          plain: await joinedSdk(client, ["lakebed/internal/mount"]),
          withCompat: await joinedSdk(client, ["lakebed/internal/mount", "capsule/client", "preact/compat"]),
        },
      },
      PAGE_SCRIPTS: { type: `Record<"${Object.keys(pages).join('" | "')}", string>`, value: pages },
      HOLDER_CSS: { type: "string", value: await bundle("src/sdk/holder/holder.css") },
      SDK_VERSION: { type: "string", value: version },
    });

    const render = await bundles({
      "lakebed/internal/render": "src/sdk/render/page.tsx",
      "lakebed/internal/absent": "src/sdk/render/absent.ts",
    });
    writeGenerated("render", { RENDER_MODULES: { type: MODULES, value: render } });

    const kit = await bundles({
      "lakebed/testing": "src/sdk/testing/index.ts",
      "capsule/testing": "src/sdk/capsule/testing.ts",
    });
    kit["lakebed/internal/page"] = await bundle("src/sdk/headless/page.ts", WITHOUT_PARSERS);
    writeGenerated("kit", {
      KIT_MODULES: { type: MODULES, value: { ...kit, vitest: 'export * from "lakebed/testing";' } },
      PARSER_CODE: { type: MODULES, value: await pageParsers(bundle) },
    });
    writeGenerated("real-page", { REAL_PAGE_SCRIPT: { type: "string", value: await script("src/sdk/real/main.ts") } });
    writeGenerated("axe", {
      AXE_SOURCE: { type: "string", value: readFileSync(fileOf("axe-core/axe.min.js"), "utf8") },
    });
    writeGenerated("deploy", {
      SEED_KEY_MODULE: { type: "string", value: await bundle("src/sdk/deploy/seed-key.ts") },
      UNPACK_MODULE: { type: "string", value: await bundle("src/sdk/deploy/unpack.ts") },
      COUNT_MODULE: { type: "string", value: await bundle("src/sdk/deploy/count.ts") },
    });
    const runtime = await bundle("src/sdk/packages/runtime.ts");
    const made = (name: string) => bundle(`src/sdk/packages/${name}.ts`, { format: "iife", globalName: "made" });
    writeGenerated("packages", {
      RUNTIME: { type: "string", value: runtime },
      RUNTIME_NAMES: {
        type: "string",
        value: parse(runtime)[1]
          .flatMap((item) => ("name" in item ? item.name : []))
          .join(),
      },
      REACT_SCRIPT: { type: "string", value: await made("react") },
      REACT_IS_SCRIPT: { type: "string", value: await made("react-is") },
    });
    writeGenerated("tailwind", {
      TAILWIND_CSS: { type: "string", value: readFileSync(fileOf("tailwindcss/index.css"), "utf8") },
    });
  },
};
