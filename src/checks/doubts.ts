// Packages ask more of a browser than an app's own code does, so the simulated page may be what fails them.
import type { ModuleGraph } from "../protocol/capsule.ts";
import type { PageMessage, PageState } from "../protocol/headless.ts";
import { namePackages, packagesIn } from "../runtime/modules.ts";
import type { GuestError } from "../sandbox/errors.ts";

/** What using a missing part of the web's API throws. A package's own refusal of its arguments is a plain `Error`. */
const OF_A_MISSING_API = /^(?:TypeError|ReferenceError|RangeError|SyntaxError)\b/;

const hasPackages = ({ chunks = [] }: ModuleGraph) => chunks.length > 0;

/** Why an error of the simulated page may not happen in a browser, if it may not. */
export function doubtAboutError(
  client: ModuleGraph,
  { message, stack }: Omit<PageMessage, "level">,
  unchecked: string[] = [],
) {
  const names = packagesIn(stack, client);
  const isDoubtful = names && (OF_A_MISSING_API.test(message) || unchecked.length > 0);
  return isDoubtful ? `The simulated page may lack what ${namePackages(names)} needs` : undefined;
}

/** Why the simulated page may show something else than a browser does, if it may. */
export function doubtAboutPage(client: ModuleGraph, state: PageState): string | undefined {
  if (!hasPackages(client)) return undefined;
  const ofErrors = state.messages.flatMap((entry) => doubtAboutError(client, entry, state.unchecked) ?? []);
  if (ofErrors.length > 0 || state.unchecked.length === 0) return ofErrors[0];
  return `The app's packages may depend on what the simulated page lacks: ${state.unchecked.join(", ")}`;
}

/** The same, where the page has ended. */
export function doubtAboutEnd(client: ModuleGraph, { fault, guestName, guestStack }: GuestError): string | undefined {
  if (!hasPackages(client) || fault === "stopped" || fault === "logs") return undefined;
  if (fault === "threw") return doubtAboutError(client, { message: guestName, stack: guestStack });
  return "The app's packages may need more time or memory than the simulated page has";
}
