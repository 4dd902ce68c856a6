import type { HostedApp } from "../hosted-app.ts";

/** An interface's methods as functions that take the open app first. */
export type Methods<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => infer Result
    ? (app: HostedApp, ...args: Args) => Result
    : never;
};
