// The network is replaced in this isolate, so that a real-looking name can lead to the product, elsewhere or nowhere.
import { expect, it, onTestFinished, vi } from "vitest";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { liveOf } from "../support/socket.ts";
import { anonymous, ORIGIN } from "../support/worker.ts";

it("gives people a custom domain only once it has led to the app", async () => {
  const files = movedUp(capsuleFiles("queries: { link: query((ctx) => ctx.appUrl()) }"));
  const { project, url, call, redeploy, socket } = await liveOf(files);
  let txt = "";
  let server = (_: string): Promise<Response> => Promise.reject(new Error("DNS lookup failed"));
  const network = vi.spyOn(globalThis, "fetch").mockImplementation(async (given) => {
    const { hostname, href } = new URL(given);
    return hostname === "shop.test" ? server(href) : Response.json({ Status: 0, Answer: [{ type: 16, data: txt }] });
  });
  onTestFinished(() => network.mockRestore());
  async function check() {
    const { state, problem, proof } = await call("PUT", "/domains/shop.test");
    txt = `"${proof.value.slice(0, 9)}" "${proof.value.slice(9)}"`;
    const { siteUrl } = (await project.detail()).live;
    expect(await socket.query("link")).toBe(siteUrl);
    return [state, problem, siteUrl];
  }

  expect((await check())[0]).toBe("needs_proof");
  expect(await check()).toEqual(["needs_pointing", "shop.test gave no answer: DNS lookup failed", url]);
  server = async () => new Response("Parked");
  expect(await check()).toEqual(["needs_pointing", expect.stringContaining("leads to another server"), url]);
  server = anonymous;
  expect(await check()).toEqual(["works", undefined, "https://shop.test/"]);
  expect(await redeploy({})).toMatchObject({ url, siteUrl: "https://shop.test/", notes: [] });
  // As a script does on the computer of a builder that is behind a proxy.
  const headers = { authorization: `Bearer ${OWNER_KEY}` };
  const local = await (await anonymous(`http://127.0.0.1:8787${project.path}`, { headers })).json();
  expect(local.live.siteUrl).toBe("https://shop.test/");

  server = async () => new Response("Parked");
  expect((await redeploy({})).notes).toEqual([expect.stringContaining(`Until it works, give people ${url}`)]);
});

it("lets a query read the address that its client hands it", async () => {
  const server = 'queries: { link: query((_ctx, origin: string) => new URL("/join/x", origin).href) }';
  const { url, socket } = await liveOf(capsuleFiles(server));
  expect(await socket.query("link", url.slice(0, -1))).toBe(`${url}join/x`);
  expect(await socket.query("link", ORIGIN)).toBe(`${ORIGIN}/join/x`);
});
