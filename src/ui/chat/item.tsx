import type { ReadonlySignal } from "@preact/signals";
import { Info } from "lucide-preact";
import type { ChatItem } from "../../protocol/chat.ts";
import { Disclosure } from "../components/disclosure.tsx";
import { Output } from "../components/output.tsx";
import { Markdown } from "./markdown.tsx";
import { ToolRow } from "./tool-row.tsx";

export const UserMessage = ({ text }: { text: string }) => (
  <p class="user-message">
    <span class="unseen">You: </span>
    {text}
  </p>
);

export function Item({ slot }: { slot: ReadonlySignal<ChatItem> }) {
  const item = slot.value;
  switch (item.kind) {
    case "user":
      return <UserMessage text={item.text} />;
    case "assistant":
      return (
        <div class="assistant-message" aria-busy={item.state === "streaming"}>
          <Markdown text={item.text} />
          {item.state === "interrupted" && <small>This reply was cut off.</small>}
        </div>
      );
    case "tool":
      return <ToolRow item={item} />;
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
