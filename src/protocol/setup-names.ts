// Apart from the schemas in setup.ts, since the page runs these and loads no schema.

export const CONNECTION_NAMES = ["mail", "payments", "ai"] as const;
export type ConnectionName = (typeof CONNECTION_NAMES)[number];

export const SERVICE_TITLES = {
  accounts: "Mail for sign-in codes",
  google: "Google sign-in",
  mail: "Mail",
  payments: "Payments",
  ai: "AI",
};

interface Named {
  kind: keyof typeof SERVICE_TITLES | "secret" | "host" | "secret_host";
  name: string;
}

export function titleOfItem({ kind, name }: Named): string {
  if (kind === "secret") return `The secret ${name}`;
  if (kind === "host") return `The host ${name}`;
  return kind === "secret_host" ? `The host in ${name}` : SERVICE_TITLES[kind];
}

export const missingLine = (item: Named & { note: string }): string => `Not set up: ${titleOfItem(item)}. ${item.note}`;
