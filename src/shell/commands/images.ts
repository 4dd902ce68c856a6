import type { IFileSystem } from "just-bash";
import * as z from "zod";
import { findCapsuleRoot } from "../../compiler/layout.ts";
import { Commons, type Credit } from "../../images/commons.ts";
import { rasterTypeOf } from "../../lib/raster.ts";
import type { Project } from "../../operations/project.ts";
import type { Passed } from "../../operations/report.ts";
import { ApiError } from "../../protocol/errors.ts";
import { readAttachment } from "../../workspace/attachments.ts";
import { FileError, MOUNT_POINT } from "../../workspace/tree.ts";
import { projectCommand } from "../command.ts";

const MAX_RESULTS = 10;
const CREDITS = "credits.json";

const Credits = z.record(z.string(), z.unknown());

/** A file's name with no folder and no extension: the picture's content decides that. */
function stemOf(name: string): string {
  const stem = name.replace(/^assets\//, "").replace(/\.(?:png|jpe?g|gif|webp)$/i, "");
  if (/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,79}$/u.test(stem)) return stem;
  throw new ApiError("bad_request", "a name holds only letters, digits, - and _. The picture goes into assets/");
}

async function readCredits(fs: IFileSystem, path: string): Promise<Record<string, unknown>> {
  const text = (await fs.exists(path)) ? await fs.readFile(path) : "{}";
  try {
    return Credits.parse(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    throw new ApiError("conflict", `${path} is not a JSON object. Mend it first`);
  }
}

async function saveAsset(
  project: Project,
  fs: IFileSystem,
  stem: string,
  bytes: Uint8Array,
  credit?: Credit,
): Promise<Passed<object>> {
  const folder = `${findCapsuleRoot(await project.source()) ?? ""}assets`;
  const name = stem + rasterTypeOf(bytes)?.extension;
  const absolute = (path: string) => `${MOUNT_POINT}/${path}`;
  const [path, creditsPath] = [`${folder}/${name}`, `${folder}/${CREDITS}`];
  for (const part of [folder, path, creditsPath]) {
    const isLink = await fs.lstat(absolute(part)).then(
      ({ isSymbolicLink }) => isSymbolicLink,
      () => false,
    );
    if (isLink) throw new ApiError("conflict", `${part} is a link, and pictures are written only under assets/`);
  }
  if ((await fs.exists(absolute(path))) && !Buffer.from(bytes).equals(await fs.readFileBuffer(absolute(path))))
    throw new ApiError("conflict", `${path} already exists. Give another name, or delete it first`);
  const { [name]: replaced, ...others } = await readCredits(fs, absolute(creditsPath));
  // The credit comes first, so that no picture is ever left without it.
  if (credit || replaced)
    await fs.writeFile(absolute(creditsPath), `${JSON.stringify({ ...others, [name]: credit }, null, 2)}\n`);
  await fs.writeFile(absolute(path), bytes);
  const lines = [
    `Saved ${path}. In client/: import url from "../assets/${name}";`,
    ...(credit
      ? [`By ${credit.author}, ${credit.licence}. Show this credit in the app: it is in ${creditsPath}.`]
      : []),
  ];
  return { ok: true, text: lines.join("\n"), data: { path, size: bytes.length, ...credit } };
}

async function search(commons: Commons, words: string): Promise<Passed<object>> {
  const found = (await commons.search(words)).slice(0, MAX_RESULTS);
  const images = found.map(({ id, width, height, credit }) => ({ id, width, height, ...credit }));
  const lines = images.map(
    ({ id, title, width, height, author, licence }) => `${id}  ${title}  ${width}x${height}  ${author}, ${licence}`,
  );
  return { ok: true, text: lines.join("\n") || "No openly licensed picture matches.", data: { images } };
}

export const imagesCommand = projectCommand({
  name: "images",
  usage: "search <words>... | get <id> [name] | save <attachment> [name]",
  help: [
    "search  Finds openly licensed pictures on Wikimedia Commons.",
    `get     Downloads one into assets/, and records its author and licence in assets/${CREDITS}.`,
    "save    Copies a picture that was attached to a message into assets/.",
  ].join("\n"),
  flags: {},
  maxArguments: 20,
  async run({ project, fs, args, signal }) {
    const [action, ...rest] = args._;
    const commons = new Commons(project.settings().COMMONS_ORIGIN, signal, await project.origin());
    if (action === "search" && rest.length > 0) return search(commons, rest.join(" "));
    const [reference, name] = rest;
    if ((action !== "get" && action !== "save") || !reference || rest.length > 2) {
      throw new ApiError("bad_request", "use search <words>, get <id> [name] or save <attachment> [name]");
    }
    const stem = stemOf(name ?? `picture-${reference.replace(/\W+/g, "-").slice(0, 60)}`);
    const { bytes, credit }: { bytes: Uint8Array; credit?: Credit } =
      action === "save" ? await readAttachment(project.sql, reference) : await commons.download(reference);
    return saveAsset(project, fs, stem, bytes, credit).catch((error) => {
      throw error instanceof FileError ? new ApiError("conflict", error.message) : error;
    });
  },
});
