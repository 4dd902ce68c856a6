import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

/** Serves a fetch handler on a free loopback port. A handler that throws answers 500, and is put in `faults`. */
export async function serveLoopback(handle: (request: Request) => Response | Promise<Response>, faults: unknown[]) {
  const toRequest = async (incoming: IncomingMessage) => {
    const body = await buffer(incoming);
    const headers = incoming.headers as Record<string, string>;
    return new Request(origin + incoming.url, { method: incoming.method, headers, body: body.length ? body : null });
  };
  const server = createServer(async (incoming, outgoing) => {
    try {
      const response = await handle(await toRequest(incoming));
      outgoing.writeHead(response.status, Object.fromEntries(response.headers));
      outgoing.end(Buffer.from(await response.arrayBuffer()));
    } catch (error) {
      faults.push(error);
      outgoing.writeHead(500).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  return { origin, server, stop };
}
