import { defineTool, type ToolRegistration } from "@earendil-works/pi-durable";
import { obj, str } from "@earendil-works/pi-schema";
import type { ToolContext } from "./index.ts";

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** The `images` command as two tools, for a step that may download into assets/ and do nothing else. */
export function createPictureTools(current: () => ToolContext): ToolRegistration[] {
  async function images(args: string[], signal: AbortSignal | undefined) {
    const { stdout, stderr, exitCode } = await current().shell.exec(`images -- ${args.map(quoted).join(" ")}`, signal);
    return { output: [{ type: "text" as const, text: stdout + stderr }], isError: exitCode !== 0 };
  }
  return [
    defineTool({
      name: "search_pictures",
      description: "Find openly licensed photographs. Each line of the result starts with an id.",
      parameters: obj({ words: str() }, { open: true }),
      replay: "safe",
      execute: ({ words }, _api, { abortSignal }) => images(["search", words], abortSignal),
    }),
    defineTool({
      name: "download_picture",
      description: "Save one result in assets/, with its credit. The name has no folder and no extension.",
      parameters: obj({ id: str(), name: str() }, { open: true }),
      replay: "safe",
      execute: ({ id, name }, _api, { abortSignal }) => images(["get", id, name], abortSignal),
    }),
  ];
}
