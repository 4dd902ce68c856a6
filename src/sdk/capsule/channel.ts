import type { QueryServerContext } from "../server/capsule.ts";

/** Only a truthy result lets the visitor in. */
export type ChannelRule<Context> = (ctx: Context, id: string) => unknown;

/** Says whether this visitor may be in the channel under this id. It runs again when a row that it read changes. */
export const channel = <Context = QueryServerContext>(rule: ChannelRule<Context>): ChannelRule<Context> => rule;
