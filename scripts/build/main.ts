import { api } from "./api.ts";
import { bindings } from "./bindings.ts";
import { cli } from "./cli.ts";
import { declarations } from "./declarations.ts";
import { patches } from "./patches.ts";
import { quickjs } from "./quickjs.ts";
import { sdk } from "./sdk.ts";
import { starters } from "./starters.ts";
import { runWhenStale } from "./step.ts";
import { typescript } from "./typescript.ts";
import { ui } from "./ui.ts";
import { worker } from "./worker.ts";

// The Worker comes last: it bundles what the other steps write to src/generated and dist/patched.
const steps = [sdk, declarations, starters, api, ui, bindings, cli, patches, quickjs, typescript, worker];

try {
  for (const step of steps) await runWhenStale(step);
} catch (error) {
  // esbuild has printed its errors, and its own stack would push them out of sight.
  if (!(error instanceof Error && "errors" in error && "warnings" in error)) throw error;
  process.exit(1);
}
