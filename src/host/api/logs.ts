import type { LogsApi } from "../../protocol/app-host.ts";
import { readLogs } from "../logs.ts";
import type { Methods } from "./methods.ts";

export const logsApi: Methods<LogsApi> = {
  logs: ({ sql }, after, limit) => readLogs(sql, after, limit),
  activity: ({ activity }) => activity.read(),
};
