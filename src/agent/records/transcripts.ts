import type { SqlExecutor } from "../../storage/sql.ts";

// pi-durable cannot delete a conversation, so this knows the tables of its pinned release.

export const PI_PREFIX = "pi_";

const idsOf = (table: string) => `SELECT id FROM ${PI_PREFIX}${table} WHERE conversation_id = ?1`;

const DOCUMENTS = `SELECT id FROM ${PI_PREFIX}documents WHERE
  (scope_kind = 'conversation' AND owner_id = ?1) OR (scope_kind = 'task' AND owner_id IN (${idsOf("tasks")}))`;

/** Each table, with the query for a conversation's ids in it. Documents are found through tasks, so they go first. */
const RECORDS = {
  documents: DOCUMENTS,
  tasks: idsOf("tasks"),
  submissions: idsOf("submissions"),
  entries: idsOf("entries"),
  conversations: "SELECT ?1",
};

/** Deletes all that pi has stored of a conversation, which must be idle. */
export async function eraseTranscript(transaction: SqlExecutor, conversation: number): Promise<void> {
  await transaction.run(`DELETE FROM ${PI_PREFIX}document_revisions WHERE document_id IN (${DOCUMENTS})`, conversation);
  for (const [table, ids] of Object.entries(RECORDS)) {
    for (const from of ["record_ids", table])
      await transaction.run(`DELETE FROM ${PI_PREFIX}${from} WHERE id IN (${ids})`, conversation);
  }
}

/** Release 0.1.0 kept the transcripts of deleted chats. Call this only while no run can be making a conversation. */
export async function eraseOrphanedTranscripts(transaction: SqlExecutor): Promise<void> {
  const orphans = await transaction.all<{ id: number }>(
    `SELECT id FROM ${PI_PREFIX}conversations WHERE id NOT IN (SELECT conversation FROM chats WHERE conversation NOTNULL)`,
  );
  for (const { id } of orphans) await eraseTranscript(transaction, id);
}
