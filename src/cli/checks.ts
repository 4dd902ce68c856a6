import { DoctorReport, type Finding, SAMPLE_CAPSULE } from "../protocol/doctor.ts";
import { messageOf, STORAGE_FIX } from "../protocol/errors.ts";
import { type Answer, type Builder, call } from "./builder.ts";

const SETTINGS_FIX =
  "Correct it in the environment or .dev.vars, or on Cloudflare with `npx wrangler secret put <NAME>`. docs/deploying.md lists every setting";

const passed = (name: string, detail: string): Finding => ({ name, ok: true, detail });
const failed = (name: string, detail: string, fix: string): Finding => ({ name, ok: false, detail, fix });

export const wrongSettings = (detail: string): Finding => failed("settings", detail, SETTINGS_FIX);

/** Stops at the first failure that later checks depend on. */
export async function checkBuilder(builder: Builder): Promise<Finding[]> {
  const { origin, key } = builder;
  const health = await call({ origin }, "GET /health");
  if (health.json?.ok !== true) {
    const fix = "Check the address, and start the builder with `npm start` or deploy it with ./deploy.sh";
    return [failed("address", `No builder answers at ${origin}: ${health.problem}`, fix)];
  }

  // The API reads its settings before it looks at who is calling.
  const stranger = await call({ origin }, "GET /v1/me");
  if (stranger.status === 500) return [wrongSettings(stranger.problem)];
  const findings = [passed("settings", "Every setting is valid")];
  if (stranger.ok) {
    const fix = "Look for a proxy in front of the builder that adds the owner key";
    return [...findings, failed("sign-in", "A request with no key was let in", fix)];
  }

  const owner = await call({ origin, key: key ?? "unknown" }, "GET /v1/me");
  if (owner.status === 500) return [...findings, failed("objects", owner.problem, STORAGE_FIX)];
  if (!owner.ok) {
    const fix =
      "Pass the whole sign-in link as --url, or set OWNER_KEY. `./deploy.sh --new-key` gives a deployed builder a new key";
    return [...findings, failed("sign-in", key ? owner.problem : `No owner key is known here. ${owner.problem}`, fix)];
  }
  findings.push(passed("sign-in", "The owner key works, and a request without it is refused"));

  const inside = await call(builder, "GET /v1/doctor");
  const report = DoctorReport.safeParse(inside.json).data;
  const fix = "Deploy this version again. On Cloudflare, use the Workers Paid plan";
  return [...findings, ...(report?.findings ?? [failed("objects", `/v1/doctor failed. ${inside.problem}`, fix)])];
}

/** Deploys a sample, which writes a row and reads it back. It leaves a project in `builder`. */
export async function checkLakebed(builder: Builder): Promise<Finding> {
  async function must<Json>(pending: Promise<Answer<Json>>): Promise<Json> {
    const answer = await pending;
    if (!answer.ok) throw new Error(answer.problem);
    return answer.json;
  }
  try {
    const { id } = await must(call(builder, "POST /v1/projects"));
    for (const [path, text] of Object.entries(SAMPLE_CAPSULE))
      await must(call(builder, "PUT /v1/projects/{id}/files/{path}", { id, path, body: new Blob([text]) }));
    const { text, url } = await must(
      call(builder, "POST /v1/projects/{id}/commands/deploy", { id, body: { target: "lakebed" } }),
    );
    if (!url) throw new Error(text);
    return passed("lakebed", `An anonymous deploy wrote a row and answered a query. Open ${url} to check its page`);
  } catch (error) {
    const fix =
      "Check the network and the LAKEBED_ settings. If Lakebed has changed, pin a newer release in LAKEBED_PINS";
    return failed("lakebed", messageOf(error), fix);
  }
}
