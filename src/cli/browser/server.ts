import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { WebSocketServer } from "ws";
import { randomId, sameSecret } from "../../lib/digest.ts";
import { messageOf } from "../../protocol/errors.ts";
import { PROFILE_PREFIX } from "./process.ts";
import { SharedBrowser } from "./shared-browser.ts";

/**
 * Offers a browser at a secret DevTools address on loopback, which it gives. The browser starts with the first socket,
 * and ends `idleSeconds` after the last. It keeps its profile in the folder `profiles`.
 */
export async function offerBrowser(executable: string, profiles: string, idleSeconds: number): Promise<string> {
  const path = `/${randomId(24)}`;
  const upgrader = new WebSocketServer({ noServer: true });
  let running: SharedBrowser | undefined;
  let users = 0;
  let idleTimer: NodeJS.Timeout | undefined;

  mkdirSync(profiles, { recursive: true });
  // A builder that was killed could not delete its last one.
  for (const name of readdirSync(profiles))
    if (name.startsWith(PROFILE_PREFIX)) rmSync(join(profiles, name), { recursive: true, force: true, maxRetries: 5 });
  function start(): SharedBrowser {
    const started = new SharedBrowser(executable, profiles);
    void started.process.ended.then(() => {
      if (running === started) running = undefined;
    });
    return started;
  }
  function end(): void {
    running?.process.end();
    running = undefined;
  }

  const server = createServer((_request, response) => response.writeHead(404).end());
  server.on("upgrade", async (request, connection, head) => {
    connection.on("error", () => connection.destroy());
    if (!sameSecret(request.url ?? "", path)) return void connection.end("HTTP/1.1 404 Not Found\r\n\r\n");
    users++;
    clearTimeout(idleTimer);
    const closed = new Promise((resolve) => connection.once("close", resolve)).then(() => {
      if (--users === 0) idleTimer = setTimeout(end, idleSeconds * 1000);
    });
    try {
      running ??= start();
      const browser = running;
      const session = await browser.openSession();
      void closed.then(() => browser.closeSession(session));
      upgrader.handleUpgrade(request, connection, head, (socket) => browser.relay(socket, session));
    } catch (error) {
      const text = `${executable} did not start. ${messageOf(error)}`;
      connection.resume().end(`HTTP/1.1 503 Unavailable\r\ncontent-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    }
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
}
