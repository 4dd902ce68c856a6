import type { Api, ImageContent, Message, Model, TextContent } from "@earendil-works/pi-ai";
import { readScreenshot } from "../checks/screenshots.ts";
import type { Screenshot } from "../protocol/browser.ts";
import type { Attachment } from "../protocol/chat.ts";
import type { Sql } from "../storage/sql.ts";
import { readAttachment } from "../workspace/attachments.ts";

/** Of attached pictures, and of screenshots. Older ones leave the context, so that a request stays small. */
export const MAX_SHOWN = 4;

const SCREENSHOT = "screenshot:";
const PICTURE_UNSEEN = "(This picture is not shown to you. If that matters, say so.)";
const SCREENSHOT_UNSEEN = "(The screenshot is not shown to you, so go by the text. The person can see it.)";

const SCREENSHOT_OLDER = `(This screenshot is not shown to you, since only the newest ${MAX_SHOWN} are.)`;

const isScreenshot = (id: string) => id.startsWith(SCREENSHOT);

/** A model that refuses one screenshot is sent no other. */
const refusalKeyOf = (id: string) => (isScreenshot(id) ? SCREENSHOT : id);

const note = (text: string): TextContent => ({ type: "text", text });

/** A transcript holds a picture's id in place of its bytes, which would not fit a stored value. */
export const pictureParts = ({ id, contentType }: Attachment): (TextContent | ImageContent)[] => [
  note(`Attached picture ${id}. To use it in the app: images save ${id} <name>`),
  { type: "image", mimeType: contentType, data: id },
];

export const screenshotPart = ({ id }: Screenshot): ImageContent => ({
  type: "image",
  mimeType: "image/jpeg",
  data: SCREENSHOT + id,
});

/** Puts the bytes of pictures into a request, but not those that its model has refused. */
export class Pictures {
  readonly #sql: Sql;
  readonly #onRefused: () => void;

  constructor(sql: Sql, onRefused: () => void) {
    this.#sql = sql;
    this.#onRefused = onRefused;
  }

  async fill(messages: Message[], model: Model<Api>, withheld: string[]) {
    const idsIn = (wanted: Message["role"], from = 0) =>
      messages
        .slice(from)
        .filter(({ role }) => role === wanted)
        .flatMap(({ content }) =>
          Array.isArray(content) ? content.flatMap((part) => (part.type === "image" ? part.data : [])) : [],
        );
    const newest = (ids: string[]) => [...new Set(ids.toReversed())].slice(0, MAX_SHOWN);
    // A screenshot is out of date with the next edit, so it does not outlast its turn.
    const turnStart = messages.findLastIndex(({ role }) => role === "user");
    const recent = [...newest(idsIn("user")), ...newest(idsIn("toolResult", Math.max(0, turnStart)))];
    const bytes = new Map<string, string>();
    for (const id of model.input.includes("image") ? recent : []) {
      const picture = withheld.includes(id) || (await this.#wasRefused(id, model)) ? undefined : await this.#read(id);
      if (picture) bytes.set(id, Buffer.from(picture).toString("base64"));
    }

    const fillPart = (part: TextContent | ImageContent) => {
      if (part.type !== "image") return part;
      const data = bytes.get(part.data);
      if (data) return { ...part, data };
      if (!isScreenshot(part.data)) return note(PICTURE_UNSEEN);
      const seesNewer = !recent.includes(part.data) && bytes.keys().some(isScreenshot);
      return note(seesNewer ? SCREENSHOT_OLDER : SCREENSHOT_UNSEEN);
    };
    const filled = messages.map((message) =>
      (message.role === "user" || message.role === "toolResult") && Array.isArray(message.content)
        ? { ...message, content: message.content.map(fillPart) }
        : message,
    );
    return { messages: filled, shown: [...bytes.keys()] };
  }

  async #read(id: string): Promise<Uint8Array | undefined> {
    if (isScreenshot(id)) return readScreenshot(this.#sql, id.slice(SCREENSHOT.length));
    return (await readAttachment(this.#sql, id)).bytes;
  }

  async #wasRefused(id: string, model: Model<Api>): Promise<boolean> {
    const query = "SELECT 1 FROM refused_pictures WHERE id = ? AND model = ?";
    return (await this.#sql.get(query, refusalKeyOf(id), `${model.provider}/${model.id}`)) !== undefined;
  }

  async recordRefused(ids: string[], model: Model<Api>): Promise<void> {
    for (const id of ids) {
      await this.#sql.run(
        "INSERT OR IGNORE INTO refused_pictures VALUES (?, ?)",
        refusalKeyOf(id),
        `${model.provider}/${model.id}`,
      );
    }
    if (!ids.every(isScreenshot)) this.#onRefused();
  }
}
