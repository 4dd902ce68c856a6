import type { LogLevel } from "../../protocol/app.ts";

/** What the boot script offers the SDK's other bundles. */
export interface Host {
  askHost<T>(name: string, argument?: unknown): T;
  callHost<T>(name: string, argument?: unknown): Promise<T>;
  forward<T>(result: T): T;
  /** `fetch`, answered by one of the host's functions in place of the network. */
  fetchThrough(hostFunction: string, input: unknown, init?: object): Promise<unknown>;
  fixDate(time: number | undefined): void;
  formDataClass(): new () => FormData;
  log(level: LogLevel, message: unknown, data?: unknown): void;
  inspect(value: unknown): string;
  toBase64(source: BufferSource): string;
  fromBase64(text: string): Uint8Array<ArrayBuffer>;
}

declare const __host: Host;

export const host = __host;
