import { aiApp, PNG } from "../../../test/support/ai-app.ts";
import { serveScript } from "../../demo/model-server.ts";
import { deploy } from "../rig.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const photos: Scenario = {
  name: (scale) => `${2 * scale} calls of ctx.ai at once, each with a photo of 5 MB`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const { origin, stop } = await serveScript(() => ({ text: "A cat" }), { onFault: console.error });
    cleanUp.defer(stop);
    const project = await rig.projectOf(aiApp("uploads: { canUpload: () => true },"));
    const model = { provider: "custom", id: "scripted", baseUrl: `${origin}/v1` };
    await rig.owner.json("PUT", `${project.path}/connections/ai`, { model, dailyDollars: 100 });
    const url = await deploy(project);
    const post = async (path: string, body: string | Uint8Array<ArrayBuffer>, headers = {}) =>
      (await (await fetch(url + path, { method: "POST", headers, body })).json()) as Record<string, string>;
    const { token } = await post("__lakebed/auth/session", "{}");
    const headers = { "x-lakebed-token": token, "content-type": "image/png" };
    const { key } = await post("storage?public=true", Buffer.concat([PNG], 5_000_000), headers);
    async function ask(): Promise<void> {
      const { error } = await post("ask", JSON.stringify({ prompt: "What is this?", images: [key] }));
      if (error) throw new Error(error);
    }
    return async () => void (await Promise.all(Array.from({ length: 2 * scale }, ask)));
  },
};

export const scenarios = [photos];
