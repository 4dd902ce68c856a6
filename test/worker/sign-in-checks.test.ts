import { expect, it } from "vitest";
import { SIGN_IN_APP, SIGN_IN_TESTS } from "../support/sign-in-app.ts";
import { owner } from "../support/worker.ts";

it("lets a page test go through the form, and forgets its accounts", async () => {
  const project = await owner.createProject({ files: { ...SIGN_IN_APP, "tests/a.test.ts": SIGN_IN_TESTS } });
  expect(await project.run("lint && tests")).toContain("2 passed, 0 failed");
  const byCode = `fill Email bo@example.test click "Email me a code" click "Send a new code" fill Code '{code}' submit`;
  const password = `click "Set a password" fill Code '{code}' fill "New password" "a long walk home" submit`;
  const again = `click "Sign out everywhere" fill Email bo@example.test fill Password "a long walk home" submit`;
  expect(await project.run(`browse ${byCode} ${password} ${again}`)).toMatch(/Signed in as bo.*"Change password"/s);
  const early = await project.exec("browse fill Draft '{code}'");
  expect(early).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("no code has been emailed") });
});

it("has a guide whose app, test and browse all pass", async () => {
  const project = await owner.createProject({ files: {} });
  const guide = await project.run("cat /docs/accounts.md");
  const [server, client] = Array.from(guide.matchAll(/^```tsx? \S+\n(.*?)^```/gms), ([, code]) => code);
  await project.write({
    "server/index.ts": server,
    "client/index.tsx": client.replace("server/desk", "server/index"),
    "tests/a.test.ts": `import { createTestApp, expect, it } from "capsule/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
${/^ {4}it\(.*?^ {4}\}\);/ms.exec(guide)[0]}`,
  });
  expect(await project.run("lint && tests && privacy")).toMatch(/No problems.*1 passed.*No query showed/s);
  expect(await project.run(/^ {4}(browse .*)/m.exec(guide)[1])).toContain("1 waiting");
});
