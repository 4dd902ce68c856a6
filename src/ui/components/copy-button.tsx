import { useSignal, useSignalEffect } from "@preact/signals";
import { Check, Copy, X } from "lucide-preact";
import { Button } from "./button.tsx";

const OUTCOMES = {
  copied: { icon: Check, label: "Copied" },
  refused: { icon: X, label: "The browser did not allow copying" },
};

export function CopyButton({ text, label }: { text: string; label: string }) {
  const outcome = useSignal<keyof typeof OUTCOMES>();
  useSignalEffect(() => {
    if (!outcome.value) return;
    const timer = setTimeout(() => {
      outcome.value = undefined;
    }, 2000);
    return () => clearTimeout(timer);
  });

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      outcome.value = "copied";
    } catch {
      outcome.value = "refused";
    }
  }

  return (
    <Button variant="quiet" {...(outcome.value ? OUTCOMES[outcome.value] : { icon: Copy, label })} onClick={copy} />
  );
}
