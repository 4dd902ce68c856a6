import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const serverWith = (handlers: string, auth = `{ email: true, roles: ["staff"] }`) =>
  `import { capsule, mutation, query, string, table } from "capsule/server";
export default capsule({
  auth: ${auth},
  schema: { orders: table({ email: string(), note: string() }).index("by_email", ["email"]) },
  ${handlers}
});`;

const ORDER = `order: mutation((ctx, email: string, note: string) => ctx.db.orders.insert({ email, note }))`;
const ALL = `ctx.db.orders.withIndex("by_creation").take(50)`;

const SERVER = serverWith(`mutations: { ${ORDER} },
  queries: { all: query((ctx) => ctx.auth.requireRole("staff") && ${ALL}), me: query((ctx) => [ctx.auth.email, ctx.auth.emailVerified]) }`);

const CLIENT = `import { SignIn, useAuth } from "capsule/client";
export const App = () => <main><h1>Roles: {useAuth().roles.join(" ") || "none"}</h1><SignIn class="card" /></main>;`;

const project = await owner.createProject({ files: { "server/index.ts": SERVER, "client/index.tsx": CLIENT } });

it("gives a test's user roles, on the server and in their page", async () => {
  await project.write({
    "tests/a.test.ts": `import { createTestApp, expect, it } from "capsule/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
it("goes by roles", async () => {
  const ann = app.user("Ann", { roles: ["staff"] });
  expect(await ann.query("all")).toEqual([]);
  expect(await app.user("Owner").query("all")).toEqual([]);
  await expect(app.user("Ann").query("all")).rejects.toThrow('needs the role "staff"');
  expect(await app.user("Eve", { email: "a@b.test", emailVerified: false }).query("me")).toEqual(["a@b.test", false]);
  await expect((await ann.open()).getByText("Roles: staff")).toBeVisible();
  expect(() => app.user("Ann", { roles: ["two words"] })).toThrow("starts with a letter");
  expect(() => app.user("Ann", { roles: [..."abcdefghijk"] })).toThrow("at most 10 roles");
  expect(await app.user("Ann", { roles: ["staff", ..."abcdefghi"] }).query("all")).toEqual([]);
});`,
  });
  expect(await project.run("lint && tests && rm tests/a.test.ts")).toMatch(/^No problems found.*1 passed, 0 failed/s);
});

it("browses with roles", async () => {
  expect(await project.run("browse --as Ann:staff,coach")).toMatch(/Roles: staff coach.*Signed in as Ann/s);
  expect(await project.run("browse as Owner")).toContain("Roles: owner staff");
  expect((await project.exec("browse --as guest:staff")).stderr).toContain("A guest has no roles");
});

it("warns of a <SignIn> that could offer only Google, and not of an app's own", async () => {
  const lint = async (auth: string, client = CLIENT) => {
    await project.write({ "server/index.ts": serverWith("", auth), "client/index.tsx": client });
    return project.run("lint");
  };
  expect(await lint("{ requireSignIn: true }")).toMatch(
    /index.tsx:2:85: warning: .*Add `auth: { email: true }`.*\[sign-in]/,
  );
  expect(await lint("{ email: false }")).toContain("[sign-in]");
  expect(await lint("{ ...{ email: true } }")).toBe("No problems found.\n");
  const own = `import { useAuth } from "capsule/client";
const SignIn = () => <p>{useAuth().displayName}</p>;
export const App = () => <SignIn />;`;
  expect(await lint("{}", own)).toBe("No problems found.\n");
});

it("tells a lakebed/* app where <SignIn> is", async () => {
  const files = capsuleFiles("", { "client/index.tsx": CLIENT.replace("capsule/", "lakebed/") });
  const { stdout } = await (await owner.createProject({ files })).exec("build");
  expect(stdout).toContain('no export named "SignIn". Only capsule/client has it');
});

async function privacyOf(handlers: string, auth?: string) {
  await project.write({ "server/index.ts": serverWith(handlers, auth) });
  return JSON.parse(await project.run("privacy --json"));
}

it("takes a handler that asks for a role as guarded and tried, declared or not", async () => {
  const found = await privacyOf(`
  queries: {
    all: query((ctx) => ctx.auth.requireRole("staff") && ${ALL}),
    coached: query((ctx) => { if (!ctx.auth.roles.includes("coach")) throw new Error("No"); return ${ALL}; }),
    leaky: query((ctx) => ctx.auth.requireSignedIn() && ${ALL}),
  },
  mutations: { ${ORDER}, drop: mutation((ctx, id: string) => ctx.auth.requireRole("staff") && ctx.db.orders.delete(id)) }`);
  expect(found).toMatchObject({ exposures: [{ query: "leaky" }], tamperings: [], untried: [], filled: ["orders"] });
});

it("catches a handler that believes an unverified address, where anyone can sign up", async () => {
  const mine = `ctx.db.orders.withIndex("by_email", (q) => q.eq("email", ctx.auth.email ?? "")).collect()`;
  const handlers = `
  queries: {
    mine: query((ctx) => ${mine}),
    checked: query((ctx) => (ctx.auth.emailVerified ? ${mine} : [])),
    colleagues: query((ctx) => (ctx.auth.email?.endsWith("@studio.example") ? ${ALL} : [])),
  },
  mutations: {
    order: mutation((ctx, note: string) => ctx.db.orders.insert({ email: ctx.auth.email ?? "", note })),
    drop: mutation((ctx, id: string) => ctx.auth.email === "boss@studio.example" && ctx.db.orders.delete(id)),
  }`;
  const { believedAddresses, warnings } = await privacyOf(handlers);
  expect(believedAddresses).toMatchObject([
    { handler: "mine", gains: ["read rows of orders"] },
    { handler: "colleagues" },
    { handler: "drop", gains: ["change rows of orders"] },
  ]);
  expect(warnings[0]).toContain("the query mine believes an unverified email address");
  expect(await project.run("privacy")).toContain("This stops the agent's deploy");
  expect((await privacyOf(handlers, "{}")).believedAddresses).toEqual([]);
});
