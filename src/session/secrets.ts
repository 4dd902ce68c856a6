import { utf8Decoder } from "../http/streams.ts";
import { ENV_FILE } from "../protocol/env-file.ts";
import { ApiError, messageOf, parseInput } from "../protocol/errors.ts";
import { checkSecrets, SecretName, SecretValue } from "../protocol/hosting.ts";
import { readBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { type FileAccess, observedAccess } from "../workspace/access.ts";

const stored = storedValue<[name: string, value: string][]>("secrets");

export const readSecrets = async (sql: SqlExecutor): Promise<Record<string, string>> =>
  Object.fromEntries((await stored.get(sql)) ?? []);

/** Sets these secrets, and deletes those whose value is `null`. */
export async function changeSecrets(transaction: SqlExecutor, changes: [string, string | null][]): Promise<void> {
  const secrets = new Map(await stored.get(transaction));
  for (const [name, value] of changes) value === null ? secrets.delete(name) : secrets.set(name, value);
  checkSecrets(Object.fromEntries(secrets));
  await stored.set(transaction, [...secrets]);
}

/** Lakebed's format, which has no escapes and no comments after a value. An error never quotes a line. */
function parseEnvFile(text: string): [string, string][] {
  return text.split(/\r\n?|\n/).flatMap((line, index): [string, string][] => {
    if (/^\s*(?:#|$)/.test(line)) return [];
    try {
      const [, name, value] = /^(?:export\s+)?([^=]*)=(.*)$/s.exec(line.trim()) ?? [];
      if (name === undefined || value === undefined) throw new Error("A line is NAME=value, in UTF-8");
      return [
        [parseInput(SecretName, name.trim()), parseInput(SecretValue, value.trim().replace(/^(["'])(.*)\1$/s, "$2"))],
      ];
    } catch (error) {
      throw new ApiError("bad_request", `${ENV_FILE}:${index + 1}:1: ${messageOf(error)}`);
    }
  });
}

/** Files for a person, among which an env file is never stored: its values become secrets, and `onTaken` is called. */
export const takingEnvFiles = (files: FileAccess, onTaken: () => Promise<void>): FileAccess =>
  observedAccess(files, {
    async onChange(draft, transaction) {
      const envFiles = draft.envFiles();
      for (const { path, hash } of envFiles) {
        const bytes = draft.contents.get(hash) ?? (await readBlob(transaction, hash));
        await changeSecrets(transaction, parseEnvFile(utf8Decoder(ENV_FILE)(bytes)));
        draft.discard(path);
      }
      return envFiles.length > 0 ? onTaken : undefined;
    },
  });
