import { createServer } from "node:http";
import { afterAll, beforeEach, expect, it } from "vitest";
import { warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { writeFile } from "../support/scripted-model.ts";

/** A site on loopback that echoes a request, or redirects it to `?to=`. */
async function startSite() {
  const hits: string[] = [];
  const server = createServer(async (request, response) => {
    hits.push(request.url);
    const to = new URL(request.url, "http://site").searchParams.get("to");
    if (to) return response.writeHead(307, { location: to }).end();
    const body = Buffer.concat(await Array.fromAsync(request)).toString();
    response.end(JSON.stringify({ body, authorization: request.headers.authorization }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterAll(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, hits };
}

const [first, second, { product, model, newProject }] = await Promise.all([startSite(), startSite(), warmBuilder()]);

const project = await product.owner.createProject({
  files: capsuleFiles(`endpoints: {
    relay: endpoint({ method: "GET", path: "/relay" }, (_ctx, req) =>
      fetch(req.query.get("url")!, { method: "POST", body: "héllo", headers: { authorization: "secret" } })
        .then((response) => response.json(), (error) => ({ error: error.message }))),
  }`),
});
const { url } = JSON.parse(await project.run("deploy --json"));
const relay = async (to: string) => (await fetch(`${url}relay?${new URLSearchParams({ url: to })}`)).json();
const allow = (...sites) =>
  product.owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: sites.map(({ host }) => host) });
const blocked = ({ host }) => ({
  error: `fetch to ${host} is blocked. A person can add "${host}" to the project's allowed hosts`,
});

beforeEach(() => {
  for (const { hits } of [first, second]) hits.length = 0;
});

it("reaches a host only while a person allows it", async () => {
  expect(await relay(`http://${first.host}/`)).toEqual(blocked(first));
  await allow(first);
  expect(await relay(`http://${first.host}/`)).toEqual({ body: "héllo", authorization: "secret" });
  expect(await relay(`http://${second.host}/`)).toEqual(blocked(second));
  await allow();
  expect(await relay(`http://${first.host}/`)).toEqual(blocked(first));
  expect([first.hits, second.hits]).toEqual([["/"], []]);
});

it("checks each redirect, and takes no credentials to another host", async () => {
  const redirected = `http://${first.host}/?to=http://${second.host}/`;
  await allow(first);
  expect(await relay(redirected)).toEqual(blocked(second));
  expect(second.hits).toEqual([]);
  await allow(first, second);
  expect(await relay(redirected)).toEqual({ body: "héllo" });
});

it("is not fooled by an allowed host's name in a URL's user part", async () => {
  await allow(first);
  expect(await relay(`http://${first.host}@${second.host}/`)).toEqual(blocked(second));
});

it("lists on a run every real call that its checks made for a lakebed/* app", async () => {
  const client = `import { createClient, useAuth } from "lakebed/client";
    import { useEffect } from "preact/hooks";
    import type app from "../server/index";
    const { useAction } = createClient<typeof app>();
    export function App() {
      const [{ isGuest }, greet] = [useAuth(), useAction("greet")];
      useEffect(() => void (isGuest === false && greet()), [isGuest]);
      return <p>Hello</p>;
    }`;
  const greet = `actions: { greet: action(async () => void (await fetch("http://${first.host}/greet"))) }`;
  const app = await newProject({ files: capsuleFiles(greet) });
  await app.call("PUT", "/allowed-hosts", { hosts: [first.host] });
  model.play({ calls: [writeFile("client/index.tsx", client)] }, { text: "Done" });
  const run = await app.ask("Greet the owner");
  expect(first.hits).toContain("/greet");
  expect(JSON.stringify(run)).toContain(`GET ${first.host}/greet`);
});
