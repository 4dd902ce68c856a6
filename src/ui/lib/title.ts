import { useEffect } from "preact/hooks";

export function useTitle(subject?: string): void {
  useEffect(() => {
    document.title = subject ? `${subject} · Capsule Builder` : "Capsule Builder";
  }, [subject]);
}
