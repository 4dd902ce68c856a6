// Tells the tabs of a browser which of them are still there. A tab that crashes cannot say that it has gone.
const PREFIX = "capsule-builder:present:";
const PATIENCE_MS = 1000;

/** Makes `id` present until the returned function is called, or the page ends. */
export function announce(id: string): () => void {
  if (navigator.locks) {
    const { promise, resolve } = Promise.withResolvers<void>();
    navigator.locks.request(PREFIX + id, () => promise);
    return resolve;
  }
  // A plain-HTTP origin has no locks, so there a tab is asked.
  const channel = new BroadcastChannel(PREFIX + id);
  channel.onmessage = () => channel.postMessage("here");
  return () => channel.close();
}

function answers(id: string): Promise<boolean> {
  const channel = new BroadcastChannel(PREFIX + id);
  return new Promise<boolean>((resolve) => {
    channel.onmessage = ({ data }) => data === "here" && resolve(true);
    channel.postMessage("there?");
    setTimeout(resolve, PATIENCE_MS, false);
  }).finally(() => channel.close());
}

/**
 * `mayBeLeaving` waits a moment for it to go, as the page before a reload is about to.
 * Without locks, a tab that the browser has frozen counts as gone.
 */
export function isPresent(id: string, mayBeLeaving: boolean): Promise<boolean> {
  if (!navigator.locks) return answers(id);
  const wait = mayBeLeaving ? { signal: AbortSignal.timeout(PATIENCE_MS) } : { ifAvailable: true };
  return navigator.locks.request(PREFIX + id, { mode: "shared", ...wait }, (lock) => !lock).catch(() => true);
}
