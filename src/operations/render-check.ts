import { LRUCache } from "lru-cache";
import { withScratch } from "../checks/scratch.ts";
import { sha256Hex } from "../lib/digest.ts";
import { APP_OWNER } from "../protocol/app.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { HEADLESS_ORIGIN } from "../protocol/headless.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { explain } from "../runtime/explain.ts";
import { appFaultOf } from "../runtime/faults.ts";
import { Renderer } from "../runtime/render/renderer.ts";
import { GuestError } from "../sandbox/errors.ts";
import type { Candidate, Loaded } from "./candidate.ts";

const BASE = `${HEADLESS_ORIGIN}/`;
const MAX_PAGES = 6;

const ADVICE = {
  threw:
    "Use the browser's APIs in useEffect or an event handler, and allow for a visitor and queries that are still loading",
  limit: "Show less at once, or move the long work to useEffect or a lazy component",
};

const TEXTS_AND_NUMBERS = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\b\d+\b/g;

const logicByHash = new LRUCache<string, string>({ max: 5000 });
/** Those whose pages rendered. */
const soundLogic = new LRUCache<string, true>({ max: 500 });

/** It stays the same when only wording, classes and numbers change, so that such an edit is not rendered again. */
function logicOf({ modules, chunks = [] }: ModuleGraph, server: ModuleGraph): string {
  const logic = modules.map(({ hash, code }) => {
    const known = logicByHash.get(hash) ?? sha256Hex(code.replace(TEXTS_AND_NUMBERS, ""));
    logicByHash.set(hash, known);
    return known;
  });
  return sha256Hex(JSON.stringify([logic, chunks.map(({ hash }) => hash), server.hash]));
}

async function firstFailure(renderer: Renderer, capsule: Capsule): Promise<{ path: string; error: Error } | undefined> {
  const paths = new Set(["/"]);
  for (const path of paths) {
    try {
      const { html } = await renderer.render(BASE, path);
      for (const [, link = ""] of html.matchAll(/<a [^>]*?\bhref="(\/[^"/#?][^"#?]*)/g))
        if (paths.size < MAX_PAGES && capsule.findEndpoint("GET", link) === undefined) paths.add(link);
    } catch (error) {
      return { path, error: appFaultOf(error) };
    }
  }
  return undefined;
}

/** Renders the home page and a few that it links to, on scratch data, and warns of the first that fails. */
export async function renderWarnings({ project, source }: Candidate, loaded: Loaded): Promise<Diagnostic[]> {
  const { client, server } = loaded.capsule;
  if (client.dialect !== "capsule") return [];
  const logic = project.id + logicOf(client, server);
  if (soundLogic.has(logic)) return [];
  return withScratch(project.sql, loaded.code, loaded.manifest, async ({ capsule }) => {
    await capsule.seedIfEmpty(APP_OWNER).catch(appFaultOf);
    const renderer = new Renderer(client, capsule);
    const failure = await firstFailure(renderer, capsule).finally(() => renderer.end(BASE));
    if (!failure) {
      soundLogic.set(logic, true);
      return [];
    }
    const { path, error } = failure;
    const advice = ADVICE[error instanceof GuestError && error.fault === "threw" ? "threw" : "limit"];
    return (await explain(error, client, source)).map((found) => ({
      ...found,
      severity: "warning",
      code: "render",
      message: `The server cannot render ${path}, so search engines see an empty page: ${found.message}. ${advice}`,
    }));
  });
}
