// Starts a client that came to Lakebed as several modules in one file.
import { PACKED_URL, type PackedClient } from "../../protocol/packed-client.ts";

declare const PACKED: PackedClient;

async function unpacked(base64: string): Promise<string[]> {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const modules = new Map(
  await Promise.all(
    Object.entries(PACKED.modules).map(async ([name, packed]) => [name, await unpacked(packed)] as const),
  ),
);
const urls = new Map<string, string>();

function urlOf(name: string): string {
  const known = urls.get(name);
  if (known) return known;
  const parts = modules.get(name)?.map((part, index) => (index % 2 === 0 ? part : JSON.stringify(urlOf(part)))) ?? [];
  const url = URL.createObjectURL(
    new Blob([...parts, `\n//# sourceURL=${encodeURI(name)}`], { type: "text/javascript" }),
  );
  urls.set(name, url);
  return url;
}

Reflect.set(globalThis, PACKED_URL, urlOf);
await import(urlOf(PACKED.entry));
