// The guest's side of `ctx.email`.
import type { Email } from "../../protocol/email.ts";
import { host } from "../guest/host.ts";
import type { Send } from "./tables.ts";

/** JSON has no bytes. Whatever else is wrong with an attachment, the host says. */
function withBase64(attachment: { content?: unknown } | undefined): unknown {
  const content = attachment?.content;
  const isBytes = content instanceof ArrayBuffer || ArrayBuffer.isView(content);
  return isBytes ? { ...attachment, content: { base64: host.toBase64(content as BufferSource) } } : attachment;
}

export const emailOf = (send: Send): Email => ({
  async send(message) {
    const skipped = await send<string[]>(
      Array.isArray(message?.attachments) ? { ...message, attachments: message.attachments.map(withBase64) } : message,
    );
    for (const why of skipped) host.log("warn", `ctx.email: ${why}, so nothing is sent to it`);
  },
});
