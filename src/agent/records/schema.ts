import { migrate, type Sql } from "../../storage/sql.ts";

/** The agent's own tables. Transcripts are in pi's, whose names start with `pi_`. */
export function migrateAgent(sql: Sql): Promise<void> {
  return migrate(sql, "agent", [
    [
      "CREATE TABLE chats (id TEXT PRIMARY KEY, title TEXT, conversation INTEGER) STRICT",
      `CREATE TABLE runs (
        num INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, chat_id TEXT NOT NULL, status TEXT NOT NULL, json TEXT NOT NULL
      ) STRICT`,
      "CREATE INDEX runs_by_chat ON runs (chat_id, num)",
      "CREATE INDEX runs_by_status ON runs (status, num)",
      "CREATE TABLE unread_saves (path TEXT NOT NULL, chat_id TEXT NOT NULL, PRIMARY KEY (path, chat_id)) STRICT",
      "CREATE TABLE refused_pictures (id TEXT NOT NULL, model TEXT NOT NULL, PRIMARY KEY (id, model)) STRICT",
    ],
    [`UPDATE runs SET json = json_set(json, '$.run.author', json('{"id":"owner","name":"Owner"}'))`],
  ]);
}
