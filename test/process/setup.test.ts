import { afterAll, expect, it } from "vitest";
import { DEFAULT_MODEL, NOTES } from "../support/agent.ts";
import { startGoogle } from "../support/google.ts";
import { plan, submission } from "../support/pipeline.ts";
import { askFor, MODEL_KEY, writeFile } from "../support/scripted-model.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const google = await startGoogle();
afterAll(google.stop);
const { model, product, owner, newProject, signIn, invite } = await startTeamBuilder(google.settings);

const FILES = {
  "client/index.tsx": "export const App = () => <p>Hello</p>;\n",
  "server/index.ts": `import { action, capsule } from "capsule/server";
export default capsule({
  auth: { email: true },
  payments: { onPaid: async () => {} },
  actions: {
    greet: action(async (ctx) => {
      const text = await ctx.ai.generate({ prompt: \`Greet \${ctx.env.GUEST_NAME}\` });
      await ctx.email.send({ to: "ann@example.test", subject: "Hello", text });
    }),
  },
});
`,
};

it("lets nobody but a run's author answer its form", async () => {
  const project = await newProject(NOTES);
  const [member, stranger] = [await signIn("alice"), await signIn("bob")];
  await invite(owner, project, member);
  model.play({ calls: [askFor({ why: "To call it", hosts: ["api.example"] })] });
  const { id, form } = await project.ask("Call it", { forms: true });
  const answer = (user) =>
    outcome(
      user.requestJson("POST", `${project.path}/runs/${id}/answer`, { formId: form.id }, { "x-model-key": MODEL_KEY }),
    );
  expect([await answer(member), await answer(stranger)]).toMatchObject([{ status: 403 }, { status: 404 }]);
  expect((await project.runOf(id)).status).toBe("needs_answer");

  model.play({ text: "Done" });
  const body = { text: "Leave it", model: DEFAULT_MODEL, forms: true };
  const { runId } = await member.json("POST", `${project.path}/messages`, body, { "x-model-key": MODEL_KEY });
  expect([(await project.settled(runId)).status, (await project.runOf(id)).status]).toEqual(["done", "stopped"]);
});

it("deploys from the pipeline with no form, and lists what is missing", async () => {
  const writes = Object.entries(FILES).map(([path, text]) => writeFile(path, text));
  model.play(plan(), { calls: [...writes, askFor({ why: "To pay", connect: ["payments"] })] }, { text: "Done" });
  const { status, error, missing, warnings } = await submission(owner).run();
  expect([status, error]).toEqual(["deployed", undefined]);
  expect(missing.map(({ name }) => name)).toEqual(["accounts", "mail", "payments", "ai", "GUEST_NAME"]);
  expect(warnings).toContainEqual(expect.stringContaining("Not set up: Mail. The live app's mail waits"));
});

it("tests the builder's Google client without a sign-in", async () => {
  const project = await newProject(NOTES);
  const test = () => project.call("POST", "/setup/test", { kind: "google", name: "google" });
  expect(await test()).toEqual({ ok: true, text: expect.stringContaining("the redirect URI is untried") });
  await product.crashAndRestart({ GOOGLE_CLIENT_SECRET: "another" });
  expect(await test()).toEqual({ ok: false, text: "Google refused the builder's client, with invalid_client." });
});
