/** The same numbers at each run. */
function randomsOf(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function filled(bytes: number, partOf: (index: number, random: (below: number) => number) => string): string {
  const [parts, random] = [[] as string[], randomsOf(bytes)];
  for (let size = 0; size < bytes; size += Buffer.byteLength(parts.at(-1) ?? ""))
    parts.push(partOf(parts.length, random));
  return parts.join("");
}

const CITIES = ["Lisbon", "Zürich", "Kraków", "Oslo", "São Paulo"];

/** One character outside Latin-1 makes V8 hold all of a string in two bytes for each. */
export const csvOf = (bytes: number): string =>
  filled(
    bytes,
    (index, random) =>
      `${index},user${random(1e6)}@example.com,${CITIES[random(5)]},${random(1e4)} €,a note of some words\n`,
  );

/** A file of each shape, of about this size. */
export function largeFiles(bytes: number): Record<string, string | Uint8Array<ArrayBuffer>> {
  const random = randomsOf(1);
  const row = (id: number, random: (below: number) => number) =>
    `${JSON.stringify({ id, email: `user${random(1e6)}@example.com`, city: CITIES[random(5)], price: `${random(1e4)} €`, done: id % 3 === 0 })},`;
  return {
    "rows.csv": csvOf(bytes),
    "short.txt": filled(bytes, (_, random) => `${random(100)}\n`),
    "line.txt": `${filled(bytes, (_, random) => `${CITIES[random(5)]},${random(1e6)} € a `)}\n`,
    "noise.bin": new Uint8Array(bytes).map(() => random(256)),
    "rows.json": `[${filled(bytes, row).slice(0, -1)}]\n`,
  };
}
