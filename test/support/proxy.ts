import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";

const isLocal = (hostname: string) => /^(?:127\.0\.0\.1|(?:.+\.)?localhost)$/.test(hostname);

/** A browser's proxy to servers on this computer. `downloads` has the path of each GET that was answered with a body. */
export async function startCountingProxy() {
  const downloads: string[] = [];
  const server = createServer((incoming, outgoing) => {
    const { hostname, port, pathname, search } = new URL(incoming.url);
    if (!isLocal(hostname)) return outgoing.writeHead(403).end();
    const { method, headers } = incoming;
    const passed = request({ host: "127.0.0.1", port, path: pathname + search, method, headers }, (answer) => {
      if (method === "GET" && answer.statusCode === 200) downloads.push(pathname);
      pipeline(answer, outgoing.writeHead(answer.statusCode, answer.rawHeaders), () => {});
    });
    pipeline(incoming, passed, () => {});
  });
  server.on("connect", ({ url }, socket) => {
    const { hostname, port } = new URL(`http://${url}`);
    if (!isLocal(hostname)) return socket.destroy();
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(port), "127.0.0.1"), socket, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const settings = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, bypass: "<-loopback>" };
  return { downloads, settings, stop: () => server.close().closeAllConnections() };
}
