// `capsule/server`
export * from "lakebed/server";
export { capsule } from "./definition.ts";
export {
  type ActionContext,
  action,
  type CronDefinition,
  cron,
  endpoint,
  type JobContext,
  type JobDefinition,
  job,
} from "./handlers.ts";
