import {
  type AuthOptions,
  type Capsule,
  type EndpointDefinition,
  capsule as plainCapsule,
  type QueryServerContext,
  type Schema,
  type ServerContext,
} from "lakebed/server";
import type { Handlers } from "../server/define.ts";
import type { ChannelRule } from "./channel.ts";
import type { ActionContext, CronDefinition, JobContext, JobDefinition } from "./handlers.ts";
import type { Migration } from "./migration.ts";
import type { PaymentHooks } from "./payments.ts";
import type { UploadRules } from "./uploads.ts";

type Nothing = Record<never, never>;

export function capsule<
  S extends Schema = Nothing,
  Queries = Nothing,
  Mutations = Nothing,
  Actions = Nothing,
  Endpoints = Nothing,
  Jobs = Nothing,
  Crons = Nothing,
  Channels = Nothing,
>(definition: {
  name?: string;
  favicon?: string;
  auth?: AuthOptions<NoInfer<S>>;
  schema?: S;
  migrations?: Record<string, Migration>;
  queries?: Queries & Handlers<QueryServerContext<NoInfer<S>>>;
  mutations?: Mutations & Handlers<ServerContext<NoInfer<S>>>;
  actions?: Actions & Handlers<ActionContext<NoInfer<S>>>;
  endpoints?: Endpoints & Record<string, EndpointDefinition<unknown, boolean, ServerContext<NoInfer<S>>>>;
  jobs?: Jobs & Record<string, JobDefinition<JobContext<NoInfer<S>>>>;
  crons?: Crons & Record<string, CronDefinition<JobContext<NoInfer<S>>>>;
  channels?: Channels & Record<string, ChannelRule<QueryServerContext<NoInfer<S>>>>;
  uploads?: UploadRules<QueryServerContext<NoInfer<S>>>;
  payments?: PaymentHooks<ServerContext<NoInfer<S>>>;
}): Capsule<S, Queries, Mutations, Actions, Endpoints> & { jobs: Jobs; crons: Crons; channels: Channels } {
  return plainCapsule(definition as Nothing) as never;
}
