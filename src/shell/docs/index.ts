import type { Profile } from "../../protocol/profile.ts";
import { widestDialectOf } from "../../protocol/profile.ts";
import accounts from "./accounts.md";
import ai from "./ai.md";
import browser from "./browser.md";
import channels from "./channels.md";
import client from "./client.md";
import data from "./data.md";
import dialects from "./dialects.md";
import globals from "./globals.md";
import jobs from "./jobs.md";
import kit from "./kit.md";
import limits from "./limits.md";
import mail from "./mail.md";
import migrations from "./migrations.md";
import packages from "./packages.md";
import pages from "./pages.md";
import payments from "./payments.md";
import privacy from "./privacy.md";
import README from "./README.md";
import server from "./server.md";
import setup from "./setup.md";
import styles from "./styles.md";
import { fillIn } from "./template.ts";
import testing from "./testing.md";
import uploads from "./uploads.md";

const GUIDE = {
  README,
  server,
  data,
  setup,
  migrations,
  jobs,
  accounts,
  payments,
  ai,
  mail,
  client,
  channels,
  uploads,
  pages,
  kit,
  styles,
  packages,
  browser,
  privacy,
  testing,
  globals,
  limits,
  dialects,
};

async function typesOf(entry: "server" | "client" | "testing", profile: Profile): Promise<string> {
  const { API_TYPES } = await import("../../generated/api-types.ts");
  return API_TYPES[`${widestDialectOf(profile)}/${entry}`] ?? "";
}

/** The files of /docs, by path: a guide by topic, beside the types that `lint` checks a capsule against. */
export const DOCS: Record<string, (profile: Profile) => string | Promise<string>> = Object.fromEntries([
  ...Object.entries(GUIDE).map(([name, page]) => [`/docs/${name}.md`, (profile: Profile) => fillIn(page, profile)]),
  ...(["server", "client", "testing"] as const).map((entry) => [
    `/docs/${entry}.d.ts`,
    (profile: Profile) => typesOf(entry, profile),
  ]),
]);
