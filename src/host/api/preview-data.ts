import { dumpRows, loadRows } from "../../database/dump.ts";
import type { PreviewDataApi } from "../../protocol/app-host.ts";
import { replaceRows } from "../switching.ts";
import type { Methods } from "./methods.ts";

export const previewDataApi: Methods<PreviewDataApi> = {
  resetData: (app) => app.resetData(),
  dumpRows: ({ store }, maxBytes, known) => dumpRows(store, maxBytes, known),
  loadRows: (app, chunks) => replaceRows(app, (store) => loadRows(store, chunks)),
};
