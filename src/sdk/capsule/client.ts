// `capsule/client`
import { platform } from "../client/platform.ts";
import { appUrlAt } from "../web/app-url.ts";

export * from "lakebed/client";
export type { Peer, PeerIdentity } from "../../protocol/channels.ts";
export { type Channel, useChannel } from "../channels/use-channel.ts";
export { Head, type HeadProps, NotFound } from "../client/head.tsx";
export { type ChannelName, type Client, createClient } from "./create-client.ts";
export { __provideSignIn, SignIn, type SignInProps, useAuth } from "./sign-in.ts";

/** An absolute link that opens the app at this path, at the address that this page has. */
export const appUrl = (path?: string): string => appUrlAt(platform().base, path);
