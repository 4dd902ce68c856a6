import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import type { createClient } from "./client.ts";

/** A project that was created with these files, from a zip. */
export async function importFiles(client: ReturnType<typeof createClient>, files: Record<string, string | Uint8Array>) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { level: 0, useWebWorkers: false });
  for (const [path, text] of Object.entries(files)) await zip.add(path, new TextReader(String(text)));
  const response = await client.request("/v1/imports?name=Imported", { method: "POST", body: await zip.close() });
  if (!response.ok) throw new Error(await response.text());
  return client.project((await response.json()).id);
}

export const MISTYPED = 'export const size: number = "large";\n';

/** It looks at its caller first, so that its error could pass for a refusal. */
export const THROWING = 'query((ctx) => { ctx.auth.requireIdentity(); throw new Error("Boom"); })';

/** A client that a browser runs with ease, and that the sandbox has no memory for. */
export const HUNGRY_CLIENT = `export function App() {
  const tiles = Array.from({ length: 60 }, () => new Uint8Array(1_000_000));
  return <p>{tiles.length} tiles</p>;
}`;
