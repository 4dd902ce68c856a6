import { dumpRows, loadRows } from "../../database/dump.ts";
import type { PreviewDataApi } from "../../protocol/app-host.ts";
import { type Ledger, readLedger } from "../migrations/ledger.ts";
import { previewConverter } from "../migrations/preview.ts";
import { replaceRows } from "../switching.ts";
import type { Methods } from "./methods.ts";

export const previewDataApi: Methods<PreviewDataApi> = {
  resetData: (app) => app.resetData(),
  dumpRows: ({ sql, store }, maxBytes, known) => dumpRows(store, () => readLedger(sql, store.space), maxBytes, known),
  async loadRows(app, chunks) {
    const converterOf = (ledger: Ledger) => previewConverter(app, ledger, app.build);
    await replaceRows(app, (store) => loadRows(store, chunks, converterOf));
    await app.jobs.clear();
  },
};
