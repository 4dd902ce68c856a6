import { randomBytes } from "node:crypto";

const listed = <T>(count: number, entry: (n: number) => [string, T]) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));

/** They do not compress. */
export const photos = (count: number, bytes: number, folder = "photos") =>
  listed(count, (n) => [`${folder}/${n}.jpg`, Buffer.concat([Buffer.of(0xff, 0xd8, 0xff, 0), randomBytes(bytes - 4)])]);

export const notePath = (n: number): string => `notes/${n % 250}/${n}.md`;

export const noteOf = (n: number, edit = ""): string => `# Note ${n}${edit}\n\n${`A line of note ${n}.\n`.repeat(20)}`;

export const notes = (count: number, edit = "") => listed(count, (n) => [notePath(n), noteOf(n, edit)]);

/** Of about 45 bytes each. */
export const csvRows = (count: number): string[] =>
  Array.from(
    { length: count },
    (_, n) => `${n},customer ${(n * 7919) % 100_003},2026-01-${10 + (n % 19)},${n % 997}.50,paid\n`,
  );
