import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { capsuleOf } from "../capsules.ts";
import { deploy, type Rig } from "../rig.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

async function succeeded(pending: Promise<Response>): Promise<Response> {
  const response = await pending;
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  return response;
}

const textsOf = async (response: Response) => (await response.json()) as Record<"token" | "url", string>;

/** Its endpoint waits for a moment, so that its calls queue. */
async function appOn(rig: Rig) {
  const project = await rig.projectOf({
    ...capsuleOf(5),
    "server/index.ts":
      capsuleOf(5)
        ["server/index.ts"]?.replace("{ capsule,", "{ capsule, endpoint, text,")
        .replace(
          "  mutations: {",
          `  endpoints: { hook: endpoint({ method: "POST", path: "/hook" }, async () => text(await new Promise<string>((done) => setTimeout(() => done("ok"), 50)))) },
  mutations: {`,
        ) ?? "",
  });
  return { url: await deploy(project), previewUrl: new URL((await project.detail()).previewUrl, rig.origin) };
}

const webhooks: Scenario = {
  name: (scale) => `${10 * scale} bodies of 2 MB go to one endpoint at once`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const { url } = await appOn(rig);
    const body = randomBytes(2_000_000);
    const send = async () => (await succeeded(fetch(`${url}hook`, { method: "POST", body }))).text();
    return async () => void (await Promise.all(Array.from({ length: 10 * scale }, send)));
  },
};

const photos: Scenario = {
  name: (scale) => `${2 * scale} uploads of 5 MB at once, then ${5 * scale} slow downloads`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const { previewUrl } = await appOn(rig);
    const session = await succeeded(fetch(`${previewUrl}__lakebed/auth/session`, { method: "POST", body: "{}" }));
    const headers = { "x-lakebed-token": (await textsOf(session)).token, "content-type": "image/jpeg" };
    const bodies = Array.from({ length: 2 * scale }, () => randomBytes(5_000_000));
    async function upload(body: Uint8Array<ArrayBuffer>): Promise<string> {
      return (
        await textsOf(await succeeded(fetch(`${previewUrl}storage?public=true`, { method: "POST", headers, body })))
      ).url;
    }
    async function download(url: string): Promise<void> {
      const response = await succeeded(fetch(url));
      await sleep(2000);
      const sizes = [Number(response.headers.get("content-length")), (await response.bytes()).length];
      if (sizes.some((size) => size !== 5_000_000)) throw new Error(`A download stated and had ${sizes} bytes`);
    }
    return async () => {
      const [url = ""] = await Promise.all(bodies.map(upload));
      await Promise.all(Array.from({ length: 5 * scale }, () => download(url)));
      return undefined;
    };
  },
};

export const scenarios = [webhooks, photos];
