import { signal } from "@preact/signals";
import { ImagePlus, X } from "lucide-preact";
import { RASTER_TYPES } from "../../lib/raster.ts";
import { MAX_ATTACHMENTS } from "../../protocol/limits.ts";
import { Button } from "../components/button.tsx";
import { FileButton } from "../components/file-button.tsx";
import { messageOf } from "../lib/api.ts";
import { shrink } from "./shrink.ts";

interface Picture {
  name: string;
  blob: Blob;
  url: string;
}

/** The pictures of a message that is being written. */
export class Attachments {
  readonly pictures = signal<Picture[]>([]);
  readonly problem = signal<string>();
  #adding = Promise.resolve();

  /** Takes what it can, and names what it cannot. */
  add(files: File[]): void {
    this.#adding = this.#adding.then(async () => {
      const problems: string[] = [];
      for (const file of files) await this.#addOne(file).catch((error) => problems.push(messageOf(error)));
      this.problem.value = [...new Set(problems)].join(" ") || undefined;
    });
  }

  async #addOne(file: File): Promise<void> {
    if (this.pictures.value.length >= MAX_ATTACHMENTS)
      throw new Error(`A message holds at most ${MAX_ATTACHMENTS} pictures.`);
    const blob = await shrink(file);
    this.pictures.value = [...this.pictures.value, { name: file.name, blob, url: URL.createObjectURL(blob) }];
  }

  /** The pictures, once those that are being shrunk are among them. */
  async ready(): Promise<Picture[]> {
    await this.#adding;
    return this.pictures.value;
  }

  remove(gone: Picture[]): void {
    for (const { url } of gone) URL.revokeObjectURL(url);
    this.pictures.value = this.pictures.value.filter((picture) => !gone.includes(picture));
    this.problem.value = undefined;
  }
}

export function Thumbnails({ attachments }: { attachments: Attachments }) {
  if (attachments.pictures.value.length === 0) return null;
  return (
    <ul class="thumbnails" aria-label="Attached pictures">
      {attachments.pictures.value.map((picture) => (
        <li key={picture.url}>
          <img src={picture.url} alt={picture.name} />
          <Button icon={X} label={`Remove ${picture.name}`} onClick={() => attachments.remove([picture])} />
        </li>
      ))}
    </ul>
  );
}

export const AttachButton = ({ attachments }: { attachments: Attachments }) => (
  <FileButton
    variant="quiet"
    icon={ImagePlus}
    label="Attach pictures"
    accept={RASTER_TYPES.join(",")}
    multiple
    onPick={(files) => attachments.add(files)}
  />
);
