import { copyInto, type Original } from "../workspace/copy.ts";
import type { OpenProject } from "./open-project.ts";
import type { Repo } from "./repo.ts";

/** What a new project is filled from. */
export type Contents =
  | { kind: "starter"; id: string }
  | { kind: "zip"; zip: ReadableStream<Uint8Array> }
  | { kind: "copy"; original: Original }
  /** `ref` is from a pasted URL: a branch, perhaps with a path after it. */
  | { kind: "repo"; repo: string; branch?: string; ref?: string };

export async function fill(project: OpenProject, repo: Repo, contents: Contents): Promise<void> {
  if (contents.kind === "repo") return repo.clone(project.record.fields.ownerId, contents);
  if (contents.kind === "copy") return copyInto(project.workspace, contents.original);
  if (contents.kind === "zip") {
    const { importZip } = await import("../workspace/zip-import.ts");
    return importZip(project.personFiles(), contents.zip);
  }
  const { KIT_FILES, OWN_FILES, FONT_FILES } = await import("../generated/starter-files.ts");
  await project.workspace.change((draft) => {
    for (const [path, text] of Object.entries({ ...KIT_FILES, ...OWN_FILES[contents.id] }))
      draft.write(path, Buffer.from(text));
    for (const [path, base64] of Object.entries(FONT_FILES[contents.id] ?? {}))
      draft.write(path, Buffer.from(base64, "base64"));
  });
}
