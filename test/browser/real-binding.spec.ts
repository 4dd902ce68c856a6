import { once } from "node:events";
import { convertV4MiniflareOptions, coupleWebSocket, Miniflare, Response, WebSocketPair } from "miniflare";
import { WebSocket } from "ws";
import { workerOptions } from "../../src/cli/serve.ts";
import { todoFiles } from "../support/capsules.ts";
import { createClient } from "../support/client.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { expect, startOperatorsBrowser, test } from "./real-builder.ts";

const SESSION = "478f4d7d-e943-40f6-a414-837d3736a1dc";

test("on Cloudflare the browser is the binding's, with guardrails, and is given back", { tag: "@slow" }, async () => {
  const browser = await startOperatorsBrowser();
  const asked = [];
  let ended: Promise<unknown> | undefined;
  /** The two calls of Cloudflare's own client. It has one session, and refuses a second as a spent plan does. */
  async function binding(request) {
    const call = `${request.method} ${new URL(request.url).pathname}`;
    if (call === "POST /v1/devtools/browser") {
      if (asked.push(await request.json()) > 1) return new Response("Browser time limit exceeded", { status: 429 });
      return Response.json({ sessionId: SESSION });
    }
    if (call !== `GET /v1/devtools/browser/${SESSION}` || request.headers.get("upgrade") !== "websocket")
      return new Response("Not found", { status: 404 });
    const [pair, socket] = [new WebSocketPair(), new WebSocket(browser.socketUrl)];
    ended = once(socket, "close");
    await coupleWebSocket(socket, pair[1]);
    return new Response(null, { status: 101, webSocket: pair[0] });
  }
  const options = { ...workerOptions({ OWNER_KEY }), serviceBindings: { BROWSER: binding }, port: 0, cf: false };
  const miniflare = new Miniflare(convertV4MiniflareOptions(options));
  try {
    const project = await createClient((await miniflare.ready).origin).createProject({ files: todoFiles() });
    expect(await project.run('browse --real fill "New todo" Tea submit shot')).toContain('checkbox "Tea"');
    expect(asked).toEqual([{ guardrails: { allowedDomains: ["app.test"] } }]);
    await ended;
    await expect
      .poll(() =>
        fetch(`${browser.url}/json/version`).then(
          () => "open",
          () => "closed",
        ),
      )
      .toBe("closed");
    expect((await project.exec("browse --real")).stderr).toContain("It answered 429. Browser time limit exceeded");
  } finally {
    await Promise.all([miniflare.dispose(), browser.stop()]);
  }
});
