import { useState } from "preact/hooks";

/** Runs a call to the server, and keeps its failure for showing. */
export function useAttempt() {
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);

  async function attempt(work: () => Promise<unknown>) {
    setError("");
    setBusy(true);
    try {
      await work();
    } catch (failure) {
      setError(failure instanceof Error ? failure.message : String(failure));
    } finally {
      setBusy(false);
    }
  }

  return { attempt, busy, error };
}
