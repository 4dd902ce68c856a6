import { Button } from "../components/button.tsx";
import type { ChatStore } from "./chat-store.ts";

interface ChatActionProps {
  chat: ChatStore;
  text: string;
  work(): Promise<unknown>;
}

/** A button whose request fails above the composer. */
export const ChatAction = ({ chat, text, work }: ChatActionProps) => (
  <Button busy={chat.asking.busy.value} onClick={() => chat.asking.run(work)}>
    {text}
  </Button>
);
