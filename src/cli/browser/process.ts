import { spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import * as z from "zod";

/** These would start a process for each context or each load of a framed app, keep old pages, or use the network. */
const DISABLED_FEATURES = [
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "SpareRendererForSitePerProcess",
  "IsolateSandboxedIframes",
  "BackForwardCache",
  "MediaRouter",
  "OptimizationHints",
  "Translate",
  "WebRtcHideLocalIpsWithMdns",
];

const FLAGS = [
  "--headless",
  // Unlike a port, a pipe is open to no other program, and the browser ends when this process does.
  "--remote-debugging-pipe",
  "--no-startup-window",
  // No name or address resolves, and WebRTC has no UDP. The checks answer the app's requests themselves.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-extensions",
  "--disable-sync",
  "--disable-breakpad",
  "--disable-dev-shm-usage",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  `--disable-features=${DISABLED_FEATURES}`,
  "--disable-gpu",
  "--no-first-run",
  "--mute-audio",
  "--password-store=basic",
  "--use-mock-keychain",
];

const KEPT_ERROR_CHARACTERS = 4000;
export const PROFILE_PREFIX = "capsule-builder-profile-";

/** Of a DevTools message, what it takes to pass it on. */
export const Message = z.looseObject({
  id: z.number().optional(),
  sessionId: z.string().optional(),
  method: z.string().optional(),
  params: z.looseObject({ sessionId: z.string().optional() }).optional(),
  result: z.looseObject({ sessionId: z.string().optional() }).optional(),
});
export type Message = z.infer<typeof Message>;

/** A headless browser with a profile of its own, which is deleted when it ends. */
export class BrowserProcess {
  /** Resolves with why, once it has ended. */
  readonly ended: Promise<string>;
  readonly #input: Writable;
  readonly #kill: () => void;

  constructor(executable: string, profiles: string, onMessage: (message: Message) => void) {
    const profile = mkdtempSync(join(profiles, PROFILE_PREFIX));
    // Chromium refuses to run its sandbox as root.
    const flags = [...FLAGS, `--user-data-dir=${profile}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
    const child = spawn(executable, flags, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
    const [, , errors, input, output] = child.stdio as [null, null, Readable, Writable, Readable];
    this.#input = input.on("error", () => {});
    this.#kill = () => child.kill();

    let printed = "";
    errors.setEncoding("utf8").on("data", (text: string) => {
      printed = (printed + text).slice(-KEPT_ERROR_CHARACTERS);
    });
    let rest = "";
    output.on("error", () => {});
    output.setEncoding("utf8").on("data", (text: string) => {
      const [first = "", ...others] = text.split("\0");
      const parts = [rest + first, ...others];
      rest = parts.pop() ?? "";
      for (const part of parts) onMessage(Message.parse(JSON.parse(part)));
    });

    this.ended = new Promise<string>((resolve) => {
      child.once("error", ({ message }) => resolve(message));
      child.once("close", (code, signal) => {
        const lines = printed.trim().split("\n");
        resolve(
          `It ended with ${signal ?? `code ${code}`}. ${lines.find((line) => /FATAL/.test(line)) ?? lines.at(-1)}`,
        );
      });
    });
    void this.ended.then(() => rm(profile, { recursive: true, force: true, maxRetries: 5 })).catch(console.warn);
  }

  send(message: Message): void {
    this.#input.write(`${JSON.stringify(message)}\0`);
  }

  end(): void {
    this.#kill();
  }
}
