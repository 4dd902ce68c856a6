import type { Rig } from "../rig.ts";

/** The longest that a neighbour may wait during data, git and shell work. */
export const SHORT_WAIT_MS = 250;
/** And during runaway code or a type check: one call's computing budget. */
export const GUEST_BUDGET_MS = 2000;

/** Does what is measured, and throws unless it ends as it should. It may give a remark for the table, such as a ratio. */
export type Action = () => Promise<string | undefined>;

/** One thing that a person does beside a live app. */
export interface Scenario {
  /** `scale` is 1 for the usual size, or 10. */
  name(scale: number): string;
  maxWaitMs: number;
  /** Asked before each builder starts. */
  settings?(): Promise<Record<string, string>>;
  /** Sets up, which is not measured. What is put in `cleanUp` runs after the action. */
  prepare(rig: Rig, scale: number, cleanUp: AsyncDisposableStack): Promise<Action>;
}
