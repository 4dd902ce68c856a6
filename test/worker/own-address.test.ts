import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const ABOVE = `const Kept = URL;
const atLoad = new URL("${ORIGIN}/a/own-address/x").pathname;`;

const SERVER = `name: "Own address", endpoints: {
  links: endpoint({ method: "GET", path: "/api/links" }, (_, req) => {
    const url = new URL(req.url);
    return {
      links: [new URL("/join/x", req.url), new Kept("../../../join/x", url), url.origin + "/join/x", url.protocol + "//" + url.host + "/join/x"],
      paths: [url.pathname, req.path],
      url: req.url,
      query: url.searchParams.get("q"),
      other: new URL("/y", "https://other.test/a/own-address/x"),
      atLoad,
    };
  }),
}`;

it("gives an endpoint addresses that open its app, live and in Preview", async () => {
  const project = await owner.createProject({ name: "Own address", files: capsuleFiles(SERVER, {}, ABOVE) });
  await project.run("build && deploy");
  for (const root of [`${ORIGIN}/a/own-address/`, new URL((await project.detail()).previewUrl, ORIGIN).href]) {
    expect(await (await anonymous(`${root}api/links?q=1`)).json()).toEqual({
      links: Array(4).fill(`${root}join/x`),
      paths: ["/api/links", "/api/links"],
      url: `${root}api/links?q=1`,
      query: "1",
      other: "https://other.test/y",
      atLoad: "/a/own-address/x",
    });
  }
});
