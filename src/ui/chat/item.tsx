import type { ReadonlySignal } from "@preact/signals";
import { Info } from "lucide-preact";
import type { ChatItem } from "../../protocol/chat.ts";
import { Disclosure } from "../components/disclosure.tsx";
import { Output } from "../components/output.tsx";
import type { ChatStore } from "./chat-store.ts";
import { Markdown } from "./markdown.tsx";
import { PackageRows } from "./package-rows.tsx";
import { Screenshots } from "./screenshots.tsx";
import { ToolRow } from "./tool-row.tsx";

interface UserMessageProps {
  chat: ChatStore;
  text: string;
  attachments?: string[];
}

export const UserMessage = ({ chat, text, attachments = [] }: UserMessageProps) => (
  <>
    {attachments.length > 0 && (
      <div class="thumbnails">
        {attachments.map((id, index) => (
          <img key={index} src={chat.pictureUrl(id)} alt={`Attachment ${index + 1}`} loading="lazy" />
        ))}
      </div>
    )}
    <p class="user-message">
      <span class="unseen">Message: </span>
      {text}
    </p>
  </>
);

export function Item({ chat, slot }: { chat: ChatStore; slot: ReadonlySignal<ChatItem> }) {
  const item = slot.value;
  switch (item.kind) {
    case "user":
      return <UserMessage chat={chat} text={item.text} attachments={item.attachments} />;
    case "assistant":
      return (
        <div class="assistant-message" aria-busy={item.state === "streaming"}>
          <Markdown text={item.text} />
          {item.state === "interrupted" && <small>This reply was cut off.</small>}
        </div>
      );
    case "tool":
      return (
        <>
          <ToolRow item={item} />
          <PackageRows packages={item.packages} />
          <Screenshots projectId={chat.projectId} screenshots={item.screenshots} />
        </>
      );
    case "notice": {
      const summary = (
        <>
          <Info />
          <span>{item.text}</span>
        </>
      );
      if (!item.detail) return <p class="chat-notice">{summary}</p>;
      return (
        <Disclosure summary={summary}>
          <Output text={item.detail} />
        </Disclosure>
      );
    }
  }
}
