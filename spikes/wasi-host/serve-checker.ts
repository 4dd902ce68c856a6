import type { TypeCheck } from "../../src/compiler/type-check.ts";

export interface Checker {
  check: TypeCheck;
  memoryBytes(): number;
}

/** A Worker in which POST checks files, given as texts by path, and DELETE collects garbage. */
export function serveChecker(load: () => Promise<Checker>) {
  let checker: Checker | undefined;
  return {
    async fetch(request: Request): Promise<Response> {
      if (request.method === "DELETE") {
        if (!globalThis.gc) throw new Error("workerd was started without --expose-gc");
        globalThis.gc();
        return new Response(null, { status: 204 });
      }
      // As in the product, the checker loads on first use.
      checker ??= await load();
      const texts: Record<string, string> = await request.json();
      const files = new Map(Object.entries(texts).map(([path, text]) => [path, { text, version: text }]));
      const roots = [...files.keys()].filter((path) => /\.tsx?$/.test(path));
      const diagnostics = await checker.check({ root: "", files, roots });
      return Response.json({ diagnostics, wasmBytes: checker.memoryBytes() });
    },
  };
}
