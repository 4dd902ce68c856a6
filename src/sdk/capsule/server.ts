// `capsule/server`
export * from "lakebed/server";
export type { EmailAddress, EmailAttachment, EmailMessage } from "../../protocol/email.ts";
export { type ChannelRule, channel } from "./channel.ts";
export type { Group, SearchScan } from "./database.ts";
export { capsule } from "./definition.ts";
export { list, object, oneOf, type RichField } from "./fields.ts";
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
export { type Migration, type MigrationPatch, migration, type OldRow } from "./migration.ts";
export type { CheckoutItem, CheckoutOptions, Paid, PaymentHooks, Refunded, SubscriptionChanged } from "./payments.ts";
export type { NewUpload, UploadInfo, UploadRules } from "./uploads.ts";
