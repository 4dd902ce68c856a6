async function declarationsOf(entry: string): Promise<string> {
  const { DECLARATIONS } = await import("../generated/declarations.ts");
  const files = Object.entries(DECLARATIONS).filter(([path]) => path.startsWith(`sdk/${entry}/`));
  const indexFirst = files.sort(([a], [b]) =>
    a.replace("/index.", "/.").localeCompare(b.replace("/index.", "/."), "en"),
  );
  return indexFirst.map(([path, text]) => `// ${path.slice("sdk/".length)}\n${text}`).join("\n");
}

/** The files of /docs: the very declarations that `lint` checks a capsule against, loaded when first read. */
export const API_DOCS = Object.fromEntries(
  ["server", "client", "testing"].map((entry) => [`/docs/${entry}.d.ts`, () => declarationsOf(entry)]),
);
