const SIGNATURES = [
  { contentType: "image/png", extension: ".png", start: /^89504e470d0a1a0a.{8}49484452/ },
  { contentType: "image/jpeg", extension: ".jpg", start: /^ffd8ff/ },
  { contentType: "image/gif", extension: ".gif", start: /^474946383[79]61/ },
  { contentType: "image/webp", extension: ".webp", start: /^52494646.{8}57454250/ },
];

export const RASTER_TYPES = SIGNATURES.map(({ contentType }) => contentType);

/** What kind of picture these bytes are, whatever their name or sender says. */
export function rasterTypeOf(bytes: Uint8Array): { contentType: string; extension: string } | undefined {
  const hex = Array.from(bytes.subarray(0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return SIGNATURES.find(({ start }) => start.test(hex));
}
