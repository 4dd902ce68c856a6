import { randomId } from "../../lib/digest.ts";
import type { ChatSummary } from "../../protocol/chat.ts";
import { MAIN_CHAT } from "../../protocol/chat-rules.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { Sql } from "../../storage/sql.ts";
import { deleteAttachments } from "../../workspace/attachment-removal.ts";
import { eraseTranscript } from "./transcripts.ts";

const MAX_CHATS = 100;

export interface Chat extends ChatSummary {
  /** pi's id of its transcript, which its first run makes. */
  conversation: number | null;
}

/** A project's chats. The main one always exists, whether or not it has a row. */
export class ChatStore {
  readonly #sql: Sql;
  readonly #onChange: () => void;

  constructor(sql: Sql, onChange: () => void) {
    this.#sql = sql;
    this.#onChange = onChange;
  }

  async list(): Promise<ChatSummary[]> {
    const { id, title } = await this.get(MAIN_CHAT);
    const others = await this.#sql.all<ChatSummary>("SELECT id, title FROM chats WHERE id != ? ORDER BY rowid", id);
    return [{ id, title }, ...others];
  }

  async get(id: string): Promise<Chat> {
    const chat = await this.#sql.get<Chat>("SELECT id, title, conversation FROM chats WHERE id = ?", id);
    if (!chat && id !== MAIN_CHAT) throw new ApiError("not_found", "There is no such chat");
    return chat ?? { id, title: null, conversation: null };
  }

  async create(title: string | null): Promise<ChatSummary> {
    if ((await this.list()).length >= MAX_CHATS) {
      throw new ApiError("limit_reached", `A project holds at most ${MAX_CHATS} chats`);
    }
    const id = randomId(6);
    await this.#sql.run("INSERT INTO chats (id, title) VALUES (?, ?)", id, title);
    this.#onChange();
    return { id, title };
  }

  async update(id: string, changes: Partial<Pick<Chat, "title" | "conversation">>): Promise<void> {
    await this.get(id);
    await this.#sql.run(
      `INSERT INTO chats VALUES (?1, ?2, ?3)
       ON CONFLICT DO UPDATE SET title = coalesce(?2, title), conversation = coalesce(?3, conversation)`,
      ...[id, changes.title ?? null, changes.conversation ?? null],
    );
    if (changes.title) this.#onChange();
  }

  /** Erases a chat that has no unfinished run, with its transcript and the pictures that no other chat has. */
  async delete(id: string): Promise<void> {
    const { conversation } = await this.get(id);
    await this.#sql.transaction(async (transaction) => {
      const pictures = "SELECT value FROM runs, json_each(runs.json, '$.run.attachments') WHERE chat_id";
      const rows = await transaction.all<{ value: string }>(`${pictures} = ?1 EXCEPT ${pictures} != ?1`, id);
      const own = rows.map(({ value }) => value);
      await deleteAttachments(transaction, own);
      for (const picture of own) await transaction.run("DELETE FROM refused_pictures WHERE id = ?", picture);
      if (conversation !== null) await eraseTranscript(transaction, conversation);
      await transaction.run("DELETE FROM chats WHERE id = ?", id);
      for (const table of ["runs", "unread_saves"]) await transaction.run(`DELETE FROM ${table} WHERE chat_id = ?`, id);
    });
    this.#onChange();
  }
}
