/** An imported name, and what the importer calls it. `*` is the whole module. */
export interface Imported {
  name: string;
  local: string;
}

const unquoted = (name: string) => name.replace(/^["']|["']$/g, "");

/** Reads the part of a statement between its `import` or `export` and its `from`. */
export function importedBy(head: string): Imported[] {
  const clause = head
    .replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, " ")
    .replace(/(?<=[{,]\s*)type\s+(?!as\s+[\w$]+\s*[,}])/g, "")
    .trim();
  const [, outside = "", list = ""] = /^([^{]*)(?:\{(.*)\})?/s.exec(clause) ?? [];
  const items = (text: string) => text.split(",").flatMap((item) => item.trim() || []);
  return [
    ...items(outside).map((item) =>
      item.startsWith("*") ? { name: "*", local: item.replace(/^\*\s*as\s*/, "") } : { name: "default", local: item },
    ),
    ...items(list).map((item) => {
      const [name = "", local = name] = item.split(/(?:\s+|(?<=["']))as\s+/);
      return { name: unquoted(name), local };
    }),
  ];
}

/** The members of a namespace that some code names. It is unset when the code uses the namespace in any other way. */
export function membersUsed(code: string, local: string): string[] | undefined {
  const uses = new RegExp(
    `(?<![\\w$]|[^.]\\.)${local.replaceAll("$", "\\$")}(?![\\w$])(?:\\s*\\??\\.\\s*([\\w$]+))?`,
    "g",
  );
  const members = new Set<string>();
  for (const [, member] of code.matchAll(uses)) {
    if (!member) return undefined;
    members.add(member);
  }
  return [...members];
}
