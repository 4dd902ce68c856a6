import { rasterTypeOf } from "../../lib/raster.ts";
import { MAX_ATTACHMENT_BYTES } from "../../protocol/limits.ts";

/** Providers scale a larger picture down themselves, after it has been sent with every request. */
const MAX_SIDE = 1568;
const MAX_UNTOUCHED_BYTES = 500_000;
const MAX_INPUT_BYTES = 50_000_000;

/** Checks a picture by its content, and makes it small enough to attach. */
export async function shrink(file: File): Promise<Blob> {
  if (!rasterTypeOf(new Uint8Array(await file.slice(0, 16).arrayBuffer())))
    throw new Error(`${file.name} is not a PNG, JPEG, WebP or GIF picture.`);
  if (file.size > MAX_INPUT_BYTES) throw new Error(`${file.name} is larger than 50 MB.`);
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is damaged, and cannot be shown.`);
  });
  try {
    const longest = Math.max(bitmap.width, bitmap.height);
    if (longest <= MAX_SIDE && file.size <= MAX_UNTOUCHED_BYTES) return file;
    // Safari cannot write WebP. It gives a PNG, which may need more than one try.
    for (let scale = Math.min(1, MAX_SIDE / longest); ; scale *= 0.75) {
      const side = (length: number) => Math.max(1, Math.round(length * scale));
      const canvas = new OffscreenCanvas(side(bitmap.width), side(bitmap.height));
      canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      const blob = await canvas.convertToBlob({ type: "image/webp", quality: 0.85 });
      if (blob.size <= MAX_ATTACHMENT_BYTES) return blob;
    }
  } finally {
    bitmap.close();
  }
}
