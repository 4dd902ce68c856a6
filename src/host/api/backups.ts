import type { BackupsApi } from "../../protocol/app-host.ts";
import { deleteBackup, listBackups, readBackup } from "../backups.ts";
import { exportData } from "../data-export.ts";
import { restoreBackup } from "../restore.ts";
import type { Methods } from "./methods.ts";

export const backupsApi: Methods<BackupsApi> = {
  async backups({ sql }) {
    const daily = await listBackups(sql, "daily");
    return { backups: await listBackups(sql, "action"), daily: daily.length > 0 ? daily : undefined };
  },
  async deleteBackup({ sql, data }, backup) {
    await data.alone(() =>
      sql.transaction(async (transaction) => deleteBackup(transaction, await readBackup(transaction, backup))),
    );
    await data.sweep();
  },
  restoreBackup,
  async exportFile({ sql, data }, format, backup) {
    // Now, since a stream can no longer answer 404.
    if (backup !== undefined) await readBackup(sql, backup);
    return exportData(data, format, backup);
  },
  importFile: async (app, body, consent) => (await import("../data-import.ts")).importExport(app, body, consent),
};
