import { createClient as createLakebedClient, type Client as LakebedClient } from "lakebed/client";
import { type Channel, useChannel } from "../channels/use-channel.ts";

export type ChannelName<App> = App extends { channels: infer Named } ? keyof Named & string : never;

export interface Client<App> extends LakebedClient<App> {
  useChannel<State = null, Message = unknown>(
    name: ChannelName<App>,
    id: string | null | undefined,
    myState?: State,
  ): Channel<State, Message>;
}

/** The hooks, typed from the server: `createClient<typeof app>()`. */
export const createClient = <App>(): Client<App> => ({ ...createLakebedClient<App>(), useChannel });
