import { expect, it } from "vitest";
import { router } from "../../src/routes/router.ts";
import { createClient } from "../support/client.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const { origin, signIn, invite, openSocket } = await startTeamBuilder();
const [alice, member, removed, stranger] = await Promise.all(["alice", "Bob", "carol", "mallory"].map(signIn));
const nobody = createClient(origin, undefined, {});

const project = await alice.createProject({ name: "Private" });
await project.run("build");
for (const guest of [member, removed]) await invite(alice, project, guest);
const previews = {
  member: (await member.project(project.id).detail()).previewUrl,
  removed: (await removed.project(project.id).detail()).previewUrl,
};
await alice.json("DELETE", `${project.path}/members/${removed.id}`);

/** Every route of the Worker's own router. Middleware is listed under ALL with a wildcard, as the apps' routes are. */
const ROUTES = [...new Set(router.routes.map(({ method, path }) => `${method} ${path}`))].filter(
  (route) => !/^ALL (?:\/v1.*)?\/\*$/.test(route),
);

/** A route that is not listed here must refuse a visitor. */
const PUBLIC = [
  "ALL /a/*",
  "ALL /p/*",
  "GET /",
  "GET /account",
  "GET /projects/*",
  "GET /ui/*",
  "GET /robots.txt",
  "GET /health",
  "GET /ready",
  "GET /openapi.json",
  "GET /auth/google/callback",
  "GET /auth/github/callback",
  "GET /v1/sign-in",
  "POST /v1/sign-in",
  "POST /v1/sign-in/github",
];

const FOR_THE_OWNER = [
  "PATCH ",
  "DELETE ",
  "GET /lakebed",
  "POST /live/owner-link",
  "PUT /connections/ai",
  "DELETE /connections/ai",
  "POST /connections/ai/test",
  "PUT /connections/payments",
  "DELETE /connections/payments",
  "DELETE /members/:member",
  "GET /invites",
  "POST /invites",
  "DELETE /invites/:invite",
].map((route) => route.replace(" ", " /v1/projects/:id"));

function call(user, route: string) {
  const [method, pattern] = route.split(" ");
  const path = pattern
    .replace(":id", project.id)
    .replace(":runId", `${project.id}-000000000000`)
    .replace(":member", alice.id)
    .replace(/:\w+(?:\{.*\})?/g, "1");
  return outcome(user.requestJson(method, path, method === "GET" ? undefined : {}));
}

const guarded = ROUTES.filter((route) => !PUBLIC.includes(route));
const ofProject = guarded.filter((route) => /:id|:runId/.test(route));

it("has a table to walk", () => {
  expect(ofProject).toEqual(expect.arrayContaining([...FOR_THE_OWNER, "POST /v1/projects/:id/git/push"]));
});

it("refuses a visitor on every route that is not listed as public", async () => {
  for (const route of guarded) expect((await call(nobody, route)).status, route).toBe(401);
});

it.each(Object.entries({ "another user": stranger, "a removed member": removed }))(
  "tells %s that there is no such project, on every route of one",
  async (_, user) => {
    for (const route of ofProject)
      expect(await call(user, route), route).toMatchObject({
        status: 404,
        message: expect.stringMatching(/no such (project|run)/),
      });
    expect((await user.json("GET", "/v1/projects")).projects).toEqual([]);
  },
);

it("keeps the owner's routes from a member, and the doctor from all but the builder's owner", async () => {
  for (const route of [...FOR_THE_OWNER, "GET /v1/doctor"]) expect((await call(member, route)).status, route).toBe(403);
});

it("lets a member move Preview's money, and only the owner the live app's", async () => {
  for (const route of ["POST payments/1/refund", "POST subscriptions/1/cancel", "DELETE payment-hooks/1"]) {
    const [live, preview] = ["live", "preview"].map((app) => route.replace(" ", ` /v1/projects/:id/apps/${app}/`));
    const answers = await Promise.all([call(member, live), call(member, preview), call(alice, live)]);
    expect(
      answers.map(({ status }) => status),
      route,
    ).toEqual([403, 404, 404]);
  }
});

it("opens the project's socket to members alone", async () => {
  for (const user of [{ credentials: {} }, stranger, removed])
    expect(await openSocket(`${project.path}/events`, user.credentials)).toBeUndefined();
  (await openSocket(`${project.path}/events`, member.credentials)).socket.close();
});

it("serves Preview only at a member's own URL, whoever asks", async () => {
  const closed = [
    previews.removed,
    `/p/${project.id}/${"0".repeat(32)}/`,
    `/p/${project.id}/`,
    `/a/preview:${project.id}/`,
  ];
  for (const base of closed) {
    for (const user of [nobody, stranger, removed]) {
      for (const route of ["", "__lakebed/frame", "__lakebed/client/x.json", "storage/x"])
        expect((await user.request(base + route)).status, base + route).toBe(404);
      expect((await user.requestJson("POST", `${base}__lakebed/auth/session`, {})).status).toBe(404);
    }
    expect(await openSocket(`${base}__lakebed/ws`)).toBeUndefined();
  }
  expect((await nobody.request(previews.member)).status).toBe(200);
  (await openSocket(`${previews.member}__lakebed/ws`)).socket.close();
});
