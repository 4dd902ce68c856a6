/**
 * Why a check that did not fail is no plain pass, most serious first: the checker could not run it, it found only what the
 * project came with, or it left a part out.
 */
export const CAVEAT_LABELS = { unchecked: "Unchecked", inherited: "Old problems", skipped: "Not all run" };
export type CaveatKind = keyof typeof CAVEAT_LABELS;

export const CAVEAT_KINDS = Object.keys(CAVEAT_LABELS) as CaveatKind[];

export interface Caveat {
  kind: CaveatKind;
  /** For a person to read. */
  warning: string;
}

export const worstCaveat = (caveats: Caveat[] = []): CaveatKind | undefined =>
  CAVEAT_KINDS.find((kind) => caveats.some((caveat) => caveat.kind === kind));
