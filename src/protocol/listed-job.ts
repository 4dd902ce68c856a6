/** A job as a test sees it. */
export interface ListedJob {
  id: string;
  name: string;
  args: unknown[];
  /** When it is due, or when it failed, in epoch milliseconds. */
  at: number;
  /** How many have failed. */
  tries: number;
  /** Why the last one did. */
  error?: string;
}
