import { clock } from "../lib/clock.ts";
import { isLoopback } from "../lib/sites.ts";
import type { Project } from "../operations/project.ts";
import { hasGoogle } from "../protocol/settings.ts";

/** What the model would otherwise learn only by failing, or after a deploy. */
export async function circumstancesOf(project: Project): Promise<string> {
  const isBuiltin = (await project.target()) === "builtin";
  return [
    `Today is ${clock.iso().slice(0, 10)} in UTC.`,
    !project.browser() && "This builder has no real browser, so do not use `browse --real`.",
    isBuiltin &&
      isLoopback(await project.origin()) &&
      "A deployed app opens only on the computer that runs the builder.",
    isBuiltin &&
      !hasGoogle(project.settings()) &&
      "Google sign-in is not set up here, though checks show its button. In a live app without `auth: { email: true }` visitors stay guests, and the owner signs in with “Open as owner” in the Publish tab.",
  ]
    .filter(Boolean)
    .join(" ");
}
