import type { Signal } from "@preact/signals";
import { ArrowUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MAX_MESSAGE_CHARACTERS } from "../../protocol/limits.ts";
import { Button } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { isRerunShortcut } from "../lib/keyboard.ts";
import { useTask } from "../lib/task.ts";
import { ModelNotice } from "../models/model-notice.tsx";
import { ModelPicker } from "../models/model-picker.tsx";

interface ComposerProps {
  label: string;
  placeholder: string;
  draft: Signal<string>;
  /** Resolves false when the person backs out. The draft is cleared only once it is sent. */
  onSend(text: string): Promise<boolean>;
  /** Takes the place of Send while there is nothing to send. */
  stop?: ComponentChildren;
}

const touch = matchMedia("(pointer: coarse)");

export function Composer({ label, placeholder, draft, onSend, stop }: ComposerProps) {
  const task = useTask();
  const box = useRef<HTMLTextAreaElement>(null);
  const hasText = draft.value.trim() !== "";

  useLayoutEffect(() => {
    if (!touch.matches) box.current?.focus();
  }, []);

  const send = () =>
    task.run(async () => {
      const text = draft.value;
      if (text.length > MAX_MESSAGE_CHARACTERS) {
        throw new Error(`A message holds at most ${MAX_MESSAGE_CHARACTERS.toLocaleString("en-US")} characters.`);
      }
      // Whatever was typed while the message was on its way stays.
      if ((await onSend(text.trim())) && draft.value.startsWith(text)) draft.value = draft.value.slice(text.length);
    });

  function onKeyDown(event: KeyboardEvent) {
    // Safari ends a composition before this event, and marks it with the code 229 alone.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    // With nothing to send, the shortcut is the page's. A touch keyboard's Enter starts a new line.
    if (isRerunShortcut(event) ? !hasText : event.shiftKey || touch.matches) return;
    event.preventDefault();
    if (hasText) send();
  }

  return (
    <div class="composer-area">
      <ModelNotice />
      <Problem text={task.error.value} />
      <div class="composer">
        <textarea
          ref={box}
          rows={2}
          aria-label={label}
          placeholder={placeholder}
          value={draft.value}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            draft.value = event.currentTarget.value;
          }}
        />
        <div class="composer-actions">
          <ModelPicker />
          <div class="row end">
            {stop}
            {(hasText || !stop) && (
              <Button
                variant="primary"
                icon={ArrowUp}
                label="Send"
                disabled={!hasText}
                busy={task.busy.value}
                onClick={send}
              />
            )}
          </div>
        </div>
      </div>
    </div>
  );
}
