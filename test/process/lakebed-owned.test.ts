import { describe, expect, it } from "vitest";
import { todoFiles } from "../support/capsules.ts";
import { startLakebedBuilder } from "../support/lakebed/builder.ts";
import { TOKENS } from "../support/lakebed/index.ts";
import { startProduct } from "../support/product.ts";

const { lakebed, owner, product, newApp, useToken } = await startLakebedBuilder();

const FETCHING = { "server/weather.ts": "export const get = (url: string) => fetch(url);" };

describe("a token", () => {
  it("is write-only, and makes a deploy owned, with no expiry and with fetch", async () => {
    const project = await newApp(todoFiles(FETCHING));
    expect((await project.deploy()).text).toContain('refuses the word "fetch"');
    await useToken(` ${TOKENS.ada}\r\n`);
    expect(await owner.json("GET", "/v1/me/lakebed-token")).toEqual({ source: "account" });

    const { remote, app, text, url, expiresAt } = await project.deployed();
    expect([remote.owner, app.upload.artifact.deployTarget, expiresAt]).toEqual(["ada", "claimed-source", null]);
    expect(text).toMatch(/^Deployed: /);
    expect(text).not.toContain("expires");
    expect(app.env).toEqual({});
    expect((await project.deployed()).url).toBe(url);
    expect((await project.call("GET", "/lakebed")).deploy).toMatchObject({ claimUrl: null, expiresAt: null });

    await owner.json("DELETE", "/v1/me/lakebed-token");
    expect(await owner.json("GET", "/v1/me/lakebed-token")).toEqual({ source: null });
  });

  it("that is malformed or refused is explained, and never printed", async () => {
    const malformed = await owner.requestJson("PUT", "/v1/me/lakebed-token", { token: "two wörds here" });
    expect([malformed.status, (await malformed.json()).error.message]).toEqual([
      400,
      expect.stringContaining("no spaces"),
    ]);
    await useToken("a-revoked-one-123");
    lakebed.hooks.beforeUpload = () => Response.json({ error: "a-revoked-one-123 is unknown" }, { status: 401 });
    expect((await (await newApp()).deploy()).text).toMatch(/401, "\[redacted\] is unknown".* revoked/);
    expect(product.output()).not.toContain("a-revoked-one-123");
  });

  it("comes from LAKEBED_TOKEN when the user has none", async () => {
    const other = await startProduct({ ...lakebed.settings, LAKEBED_TOKEN: TOKENS.operator });
    try {
      async function ownerOfNewApp() {
        await (await other.owner.createProject()).run("deploy --target lakebed");
        return lakebed.deploys.at(-1).owner;
      }
      expect(await other.owner.json("GET", "/v1/me/lakebed-token")).toEqual({ source: "builder" });
      expect(await ownerOfNewApp()).toBe("operator");
      await other.owner.json("PUT", "/v1/me/lakebed-token", { token: TOKENS.ada });
      expect(await ownerOfNewApp()).toBe("ada");
    } finally {
      await other.stop();
    }
  });

  it("leaves an older anonymous deploy in place, which must be claimed before it can fetch", async () => {
    const project = await newApp();
    const { url } = await project.deployed();
    await useToken(TOKENS.ada);
    expect(await project.deployed()).toMatchObject({ url, claimed: false, text: expect.stringContaining("not used") });
    await project.write(FETCHING);
    expect((await project.deploy()).text).toContain(`server/weather.ts uses fetch, which Lakebed refuses until ${url}`);
  });
});

describe("a deploy that was claimed meanwhile", () => {
  it("asks for its owner's token, then goes on at the same address", async () => {
    const project = await newApp();
    const { url, remote, app } = await project.deployed();
    remote.owner = "ada";
    expect(await project.deploy()).toMatchObject({ ok: false, text: expect.stringMatching(/claimed.*Lakebed token/) });
    expect((await project.call("GET", "/lakebed")).deploy).toMatchObject({ url, claimUrl: null, expiresAt: null });
    await useToken(TOKENS.operator);
    expect((await project.deploy()).text).toContain("an account that does not own this deploy");
    await useToken(TOKENS.ada);
    expect(await project.deployed()).toMatchObject({ url, claimed: true });
    expect(app.upload.artifact.deployTarget).toBe("claimed-source");
  });

  it("is followed when the claim comes during the upload", async () => {
    const project = await newApp();
    const { url, remote } = await project.deployed();
    await useToken(TOKENS.ada);
    lakebed.hooks.beforeUpload = () => {
      remote.owner = "ada";
    };
    expect(await project.deployed()).toMatchObject({ url, claimed: true });
  });
});

describe("an imported lakebed.json", () => {
  async function importProduction() {
    await useToken(TOKENS.ada);
    const { remote, app, url } = await (await newApp()).deployed();
    app.env = { STRIPE_KEY: "the-production-one" };
    lakebed.uploads.length = 0;
    const project = await newApp(todoFiles({ "lakebed.json": `\uFEFF{ "deployId": "${remote.deployId}" }\r\n` }));
    return { project, remote, app, url };
  }

  it("is deployed to only after a person confirms, once, and keeps its secrets", async () => {
    const { project, app, url } = await importProduction();
    const { ok, confirmations } = await project.deploy({ force: true });
    expect([ok, lakebed.uploads]).toEqual([false, []]);
    expect(confirmations).toEqual([{ id: expect.any(String), message: expect.stringContaining(url) }]);
    expect((await project.deployed({ confirm: [confirmations[0].id] })).url).toBe(url);
    expect((await project.deployed()).url).toBe(url);
    expect(app.env).toEqual({ STRIPE_KEY: "the-production-one" });

    const other = await importProduction();
    await project.write({ "lakebed.json": await other.project.read("lakebed.json") });
    expect((await project.deploy({ confirm: [confirmations[0].id] })).confirmations).toHaveLength(1);
  });

  it("needs a token, and is passed over once its deploy is gone", async () => {
    const { project, remote } = await importProduction();
    await owner.json("DELETE", "/v1/me/lakebed-token");
    expect((await project.deploy()).text).toMatch(/only its owner's token.* delete lakebed\.json/);
    remote.gone = 410;
    const { url, text } = await project.deployed();
    expect(text).toContain(`lakebed.json names ${remote.deployId}, which is gone`);
    expect((await project.deployed()).url).toBe(url);
  });

  it.each(["{ oops", '{ "deployId": "../me/tokens" }'])("that reads %s is refused", async (text) => {
    const project = await newApp(todoFiles({ "lakebed.json": text }));
    expect((await project.deploy()).text).toContain("Not deployed: lakebed.json must read");
    expect(lakebed.uploads).toEqual([]);
  });
});
