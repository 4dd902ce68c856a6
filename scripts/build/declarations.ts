import { type BuildStep, writeGenerated } from "./step.ts";

/** Everything that `lint` checks a capsule against, and what /docs shows of it. */
export const declarations: BuildStep = {
  name: "declarations",
  inputs: [
    "src/sdk/{server,client,testing,capsule,channels}/**",
    "src/protocol/{ai-calls,outside-calls,platform,app,sdk,pages,channels,uploads,checkouts,email,sign-in,roles}.ts",
    "src/compiler/type-check.ts",
    "scripts/build/{declarations,declaration-files,api-types,react-types}.ts",
  ],
  outputs: ["src/generated/declarations.ts", "src/generated/api-types.ts"],
  async run() {
    // These load TypeScript, which would slow every start that has nothing to build.
    const { declarationFiles } = await import("./declaration-files.ts");
    const { apiTypesOf } = await import("./api-types.ts");
    const value = declarationFiles();
    writeGenerated("declarations", { DECLARATIONS: { type: "Record<string, string>", value } });
    writeGenerated("api-types", { API_TYPES: { type: "Record<string, string>", value: apiTypesOf(value) } });
  },
};
