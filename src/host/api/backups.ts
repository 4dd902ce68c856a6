import type { BackupsApi } from "../../protocol/app-host.ts";
import { deleteBackup, listBackups, readBackup, spaceOfBackup } from "../backups.ts";
import { exportSpace } from "../data-export.ts";
import { restoreBackup } from "../restore.ts";
import type { Methods } from "./methods.ts";

export const backupsApi: Methods<BackupsApi> = {
  backups: ({ sql }) => listBackups(sql),
  deleteBackup: ({ sql }, backup) =>
    sql.transaction(async (transaction) => deleteBackup(transaction, (await readBackup(transaction, backup)).id)),
  restoreBackup,
  async exportFile({ sql, store }, format, backup) {
    const space = backup === undefined ? store.space : spaceOfBackup((await readBackup(sql, backup)).id);
    return exportSpace(sql, space, format);
  },
  importFile: async (app, body, consent) => (await import("../data-import.ts")).importExport(app, body, consent),
};
