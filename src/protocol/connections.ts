import type { AiConnection } from "./ai.ts";

/** What a person has connected an app to. The host uses it for the app, whose code never sees it. */
interface Connection {
  key: string;
}

/** Each outside service adds its member. */
export interface Connections {
  payments?: Connection;
  ai?: AiConnection;
}
