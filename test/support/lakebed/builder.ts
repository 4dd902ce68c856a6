import { afterAll, afterEach, expect } from "vitest";
import { startBuilder } from "../agent.ts";
import { todoFiles } from "../capsules.ts";
import { startLakebed } from "./index.ts";

/** Starts the stand-in and a builder that deploys to it, for one test file. */
export async function startLakebedBuilder(settings: Record<string, string> = {}) {
  const lakebed = await startLakebed();
  const builder = await startBuilder({ ...lakebed.settings, DEPLOY_TARGET: "lakebed", ...settings });
  const { owner } = builder;
  afterAll(() => lakebed.stop());
  afterEach(async () => {
    lakebed.uploads.length = 0;
    lakebed.cdn.overrides.clear();
    await owner.json("DELETE", "/v1/me/lakebed-token");
    expect(lakebed.faults.splice(0)).toEqual([]);
  });

  async function newApp(files: Record<string, string | Uint8Array> = todoFiles()) {
    const project = await builder.newProject({ files });
    const deploy = (body = {}) => project.call("POST", "/commands/deploy", body);
    /** Deploys, expects success, and gives the report with the stand-in's side of it. */
    async function deployed(body = {}) {
      const report = await deploy(body);
      expect(report, `${report.text} ${lakebed.faults}`).toMatchObject({ ok: true });
      const remote = lakebed.at(report.url);
      return { ...report, remote, app: remote.app };
    }
    return { ...project, deploy, deployed };
  }

  const useToken = (token: string) => owner.json("PUT", "/v1/me/lakebed-token", { token });
  return { ...builder, lakebed, newApp, useToken };
}
