import { APP_OWNER } from "../protocol/app.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Report } from "./command.ts";
import { browse } from "./commands/browse.ts";
import type { Project } from "./project.ts";

/** Opens the first page as a guest, then signed in, since many apps show a guest only a sign-in button. */
export async function openFirstPage(project: Project, source: SourceTree, signal?: AbortSignal): Promise<Report> {
  const visit = (user: string) => browse(project, source, { path: "/", user, steps: [] }, signal);
  const asGuest = await visit("guest");
  if (!asGuest.ok) return asGuest;
  const signedIn = await visit(APP_OWNER.displayName);
  if (signedIn.ok) return signedIn.caveats?.length ? signedIn : asGuest;
  const { errors = [] }: { errors?: string[] } = signedIn.data;
  const who = `With --as ${APP_OWNER.displayName}:`;
  return { ok: false, text: `${who}\n${signedIn.text}`, data: { errors: errors.map((error) => `${who} ${error}`) } };
}
