/** Settles as `pending` does, or rejects as soon as `signal` aborts. */
export function untilAborted<T>(pending: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal?.reason);
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp);
    pending.then(resolve, reject).finally(() => signal?.removeEventListener("abort", giveUp));
  });
}
