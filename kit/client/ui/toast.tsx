import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Button } from "./button";
import { CROSS, Icon } from "./icon";

interface Message {
  id: number;
  text: string;
  isError: boolean;
}

const SHOWN_MS = 5000;
const MAX_SHOWN = 3;

const toasters = new Set<(message: Message) => void>();
let count = 0;

function show(text: string, isError: boolean) {
  for (const add of toasters) add({ id: ++count, text, isError });
}

/** Says that something is done. `toast.error` stays until it is dismissed. */
export const toast = Object.assign((text: string) => show(text, false), { error: (text: string) => show(text, true) });

function Toast({ text, isError, dismiss }: Message & { dismiss(): void }) {
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    if (isHeld || isError) return;
    const timer = setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [isHeld]);
  const [hold, release] = [() => setHeld(true), () => setHeld(false)];
  return (
    <div
      role={isError ? "alert" : undefined}
      class="ui-toast"
      onPointerEnter={hold}
      onPointerLeave={release}
      onFocusIn={hold}
      onFocusOut={release}
    >
      <span class="min-w-0 flex-1">{text}</span>
      <Button variant="ghost" size="icon" aria-label="Dismiss" onClick={dismiss}>
        <Icon d={CROSS} />
      </Button>
    </div>
  );
}

/** Shows the toasts. AppShell has one already. */
export function Toaster() {
  const [messages, setMessages] = useState<Message[]>([]);
  useLayoutEffect(() => {
    const add = (message: Message) => setMessages((shown) => [...shown, message].slice(-MAX_SHOWN));
    toasters.add(add);
    return () => void toasters.delete(add);
  }, []);
  const dismiss = (id: number) => setMessages((shown) => shown.filter((message) => message.id !== id));
  return (
    <div aria-live="polite" class="ui-toaster">
      {messages.map((message) => (
        <Toast key={message.id} {...message} dismiss={() => dismiss(message.id)} />
      ))}
    </div>
  );
}
