import { type AddressKind, type AppsSettings, appsDomainAt } from "./addresses.ts";
import type { DeployTarget } from "./api.ts";

/** What an app may count on where it is bound. Checks and the prompt read this, and do not ask for the target. */
export interface Profile {
  /** Lakebed's source rules are only advice for an app that is hosted elsewhere, and are fewer for a claimed deploy. */
  lakebedRules: "advised" | "unclaimed" | "claimed";
  /** The release of Lakebed's SDK that a deploy sends, when the target is Lakebed. */
  lakebedRelease?: string;
  /** How the live app is shown. */
  address: AddressKind;
  /** How this builder shows its own apps, and so Preview, whatever the target. */
  previewAddress: AddressKind;
}

export interface ProfileFacts {
  target: DeployTarget;
  hasLakebedToken: boolean;
  settings: AppsSettings & { LAKEBED_PINS: { lakebed: string } };
  /** Where people reach the builder. */
  origin: string;
}

export function profileOf({ target, hasLakebedToken, settings, origin }: ProfileFacts): Profile {
  const previewAddress = appsDomainAt(settings, origin) ? "origin" : "frame";
  const lakebedRelease = settings.LAKEBED_PINS.lakebed;
  return target === "lakebed"
    ? { lakebedRules: hasLakebedToken ? "claimed" : "unclaimed", lakebedRelease, address: "origin", previewAddress }
    : { lakebedRules: "advised", address: previewAddress, previewAddress };
}
