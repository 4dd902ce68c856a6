import { type Signal, useSignal } from "@preact/signals";
import { ArrowUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { MAX_MESSAGE_CHARACTERS } from "../../protocol/limits.ts";
import { Button } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { isComposing, isRerunShortcut } from "../lib/keyboard.ts";
import { useTask } from "../lib/task.ts";
import { ModelNotice } from "../models/model-notice.tsx";
import { ModelPicker } from "../models/model-picker.tsx";
import { AttachButton, Attachments, Thumbnails } from "./attachments.tsx";
import { keysIn } from "./drafts.ts";
import { type Cleaned, KeyOffer, type KeyPlace, type Offer } from "./key-offer.tsx";

interface ComposerProps {
  label: string;
  placeholder: string;
  draft: Signal<string>;
  /** Resolves false when the person backs out. The draft is cleared only once it is sent. */
  onSend(message: Cleaned, pictures: Blob[]): Promise<boolean>;
  keyPlace: KeyPlace;
  /** Takes the place of Send while there is nothing to send. */
  stop?: ComponentChildren;
  /** What the message is about. When this changes, the box takes the focus from all but another text. */
  subject?: unknown;
  /** Shown above the box. */
  children?: ComponentChildren;
}

const touch = matchMedia("(pointer: coarse)");

const isTyping = () => document.activeElement?.matches(":read-write");

export function Composer({ label, placeholder, draft, onSend, keyPlace, stop, subject, children }: ComposerProps) {
  const task = useTask();
  const box = useRef<HTMLTextAreaElement>(null);
  const attachments = useMemo(() => new Attachments(), []);
  const offer = useSignal<Offer>();
  const hasText = draft.value.trim() !== "";

  useLayoutEffect(() => {
    if (!touch.matches && !isTyping()) box.current?.focus();
  }, [subject, draft]);
  useLayoutEffect(() => () => attachments.remove(attachments.pictures.value), []);

  async function withoutKeys(text: string): Promise<Cleaned | undefined> {
    const keys = keysIn(text);
    if (keys.length === 0) return { text, saveKeys: async () => {} };
    const taken = await keyPlace.taken();
    const cleaned = await new Promise<Cleaned | undefined>((resolve) => {
      offer.value = { text, keys, taken, mayConnect: keyPlace.mayConnect, resolve };
    });
    offer.value = undefined;
    return cleaned;
  }

  const send = () =>
    task.run(async () => {
      let text = draft.value;
      if (text.length > MAX_MESSAGE_CHARACTERS) {
        throw new Error(`A message holds at most ${MAX_MESSAGE_CHARACTERS.toLocaleString("en-US")} characters.`);
      }
      const message = await withoutKeys(text.trim());
      if (!message) return;
      const pictures = await attachments.ready();
      const blobs = pictures.map(({ blob }) => blob);
      const saveKeys = async (projectId: string) => {
        await message.saveKeys(projectId);
        if (message.text === text.trim() || keyPlace.isNew || !draft.value.startsWith(text)) return;
        // The box then holds what is sent, so a second try is the same message.
        draft.value = message.text + draft.value.slice(text.length);
        text = message.text;
      };
      if (!(await onSend({ ...message, saveKeys }, blobs))) return;
      // Whatever was added while the message was on its way stays.
      if (draft.value.startsWith(text)) draft.value = draft.value.slice(text.length);
      attachments.remove(pictures);
    });

  function takeFiles(event: Event, data: DataTransfer | null) {
    if (!data?.files.length) return;
    event.preventDefault();
    attachments.add([...data.files]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || isComposing(event)) return;
    // With nothing to send, the shortcut is the page's. A touch keyboard's Enter starts a new line.
    if (isRerunShortcut(event) ? !hasText : event.shiftKey || touch.matches) return;
    event.preventDefault();
    if (hasText) send();
  }

  return (
    <div class="composer-area">
      {offer.value && <KeyOffer offer={offer.value} />}
      <ModelNotice />
      <Problem text={task.error.value ?? attachments.problem.value} />
      <div class="composer">
        {children}
        <Thumbnails attachments={attachments} />
        <textarea
          ref={box}
          rows={2}
          aria-label={label}
          placeholder={placeholder}
          value={draft.value}
          onKeyDown={onKeyDown}
          onPaste={(event) => {
            // Text that is copied from a document often comes with a picture of itself.
            if (!event.clipboardData?.types.includes("text/rtf")) takeFiles(event, event.clipboardData);
          }}
          onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
          onDrop={(event) => takeFiles(event, event.dataTransfer)}
          onInput={(event) => {
            draft.value = event.currentTarget.value;
          }}
        />
        <div class="composer-actions">
          <AttachButton attachments={attachments} />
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
