import type { Api, ImageContent, Message, Model, TextContent } from "@earendil-works/pi-ai";
import type { Attachment } from "../protocol/chat.ts";
import type { Sql } from "../storage/sql.ts";
import { readAttachment } from "../workspace/attachments.ts";

/** Older pictures leave the context, so that a request stays small. */
const MAX_SHOWN = 4;

const note = (text: string): TextContent => ({ type: "text", text });

/** A transcript holds a picture's id in place of its bytes, which would not fit a stored value. */
export const pictureParts = ({ id, contentType }: Attachment): (TextContent | ImageContent)[] => [
  note(`Attached picture ${id}. To use it in the app: images save ${id} <name>`),
  { type: "image", mimeType: contentType, data: id },
];

/** Puts the bytes of attached pictures into a request, but not those that its model has refused. */
export class Pictures {
  readonly #sql: Sql;
  readonly #onRefused: () => void;

  constructor(sql: Sql, onRefused: () => void) {
    this.#sql = sql;
    this.#onRefused = onRefused;
  }

  async fill(messages: Message[], model: Model<Api>, withheld: string[]) {
    const ids = messages.flatMap(({ role, content }) =>
      role === "user" && Array.isArray(content)
        ? content.flatMap((part) => (part.type === "image" ? [part.data] : []))
        : [],
    );
    const recent = [...new Set(ids.toReversed())].slice(0, MAX_SHOWN);
    const bytes = new Map<string, string>();
    for (const id of model.input.includes("image") ? recent : []) {
      if (withheld.includes(id) || (await this.#wasRefused(id, model))) continue;
      bytes.set(id, Buffer.from((await readAttachment(this.#sql, id)).bytes).toString("base64"));
    }

    const fillPart = (part: TextContent | ImageContent) => {
      if (part.type !== "image") return part;
      const data = bytes.get(part.data);
      return data ? { ...part, data } : note("(This picture is not shown to you. If that matters, say so.)");
    };
    const filled = messages.map((message) =>
      message.role === "user" && Array.isArray(message.content)
        ? { ...message, content: message.content.map(fillPart) }
        : message,
    );
    return { messages: filled, shown: [...bytes.keys()] };
  }

  async #wasRefused(id: string, model: Model<Api>): Promise<boolean> {
    const query = "SELECT 1 FROM refused_pictures WHERE id = ? AND model = ?";
    return (await this.#sql.get(query, id, `${model.provider}/${model.id}`)) !== undefined;
  }

  async recordRefused(ids: string[], model: Model<Api>): Promise<void> {
    for (const id of ids) {
      await this.#sql.run("INSERT OR IGNORE INTO refused_pictures VALUES (?, ?)", id, `${model.provider}/${model.id}`);
    }
    this.#onRefused();
  }
}
