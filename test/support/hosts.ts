import { request } from "node:http";
import { buffer } from "node:stream/consumers";

type Init = { method?: string; headers?: Record<string, string>; body?: string | Uint8Array };

/** `fetch` for any host name at the product's port on this computer, since Node does not find names under localhost. */
export function fetchHost(url: string, { method = "GET", headers = {}, body }: Init = {}): Promise<Response> {
  const { host, port, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    const options = { host: "127.0.0.1", port, path: pathname + search, method, headers: { ...headers, host } };
    request(options, async (answer) => {
      const bytes = await buffer(answer);
      const pairs = answer.rawHeaders.flatMap((name, at): [string, string][] =>
        at % 2 ? [] : [[name, answer.rawHeaders[at + 1] ?? ""]],
      );
      resolve(new Response(bytes.length ? bytes : null, { status: answer.statusCode, headers: pairs }));
    })
      .on("error", reject)
      .end(body);
  });
}
