// Packages ask more of a browser than an app's own code does, so the simulated page may be what fails them.
import type { ModuleGraph } from "../protocol/capsule.ts";
import type { PageState } from "../protocol/headless.ts";
import { packageIn } from "../runtime/modules.ts";
import type { GuestError } from "../sandbox/errors.ts";

/** What using a missing part of the web's API throws. A package's own refusal of its arguments is a plain `Error`. */
const OF_A_MISSING_API = /^(?:TypeError|ReferenceError|RangeError|SyntaxError)\b/;

const hasPackages = ({ chunks = [] }: ModuleGraph) => chunks.length > 0;

/** Why an error of the simulated page may not happen in a browser, if it may not. */
export function doubtAboutError(text: string, stack: string | undefined, { unchecked }: Pick<PageState, "unchecked">) {
  const name = packageIn(stack ?? "");
  const isDoubtful = name && (OF_A_MISSING_API.test(text) || unchecked.length > 0);
  return isDoubtful ? `The package ${name} may need more than the simulated page has` : undefined;
}

/** Why the simulated page may show something else than a browser does, if it may. */
export function doubtAboutPage(client: ModuleGraph, state: PageState): string | undefined {
  if (!hasPackages(client)) return undefined;
  const ofErrors = state.messages.flatMap(({ message, stack }) => doubtAboutError(message, stack, state) ?? []);
  if (ofErrors.length > 0 || state.unchecked.length === 0) return ofErrors[0];
  return `The app's packages may depend on what the simulated page lacks: ${state.unchecked.join(", ")}`;
}

/** The same, where the page has ended. */
export function doubtAboutEnd(client: ModuleGraph, { fault, guestName, guestStack }: GuestError): string | undefined {
  if (!hasPackages(client) || fault === "stopped" || fault === "logs") return undefined;
  if (fault === "threw") return doubtAboutError(guestName, guestStack, { unchecked: [] });
  return "The app's packages may need more time or memory than the simulated page has";
}
