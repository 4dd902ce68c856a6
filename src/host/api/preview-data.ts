import { dumpRows, loadRows } from "../../database/dump.ts";
import type { PreviewDataApi } from "../../protocol/app-host.ts";
import type { Methods } from "./methods.ts";

export const previewDataApi: Methods<PreviewDataApi> = {
  resetData: (app) => app.resetData(),
  dumpRows: ({ store }, maxBytes) => dumpRows(store, maxBytes),
  async loadRows({ store, sockets }, dump) {
    await loadRows(store, dump);
    sockets.watches.invalidate();
  },
};
