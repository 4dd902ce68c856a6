/** An app with accounts, a role, rows that a guest can add, and state that only its page has. */
export const SIGN_IN_APP = {
  "server/index.ts": `import { capsule, mutation, query, string, table, userId } from "capsule/server";
export default capsule({
  name: "Notes",
  auth: {
    email: true,
    roles: ["staff"],
    async onAccountDelete(ctx, { userId }) {
      if (await ctx.db.notes.withIndex("by_user", (q) => q.eq("userId", userId)).filter(({ text }) => text === "Debt").first())
        throw new Error("Pay your debt first");
    },
  },
  schema: { notes: table({ userId: userId(), text: string() }).index("by_user", ["userId"]) },
  queries: {
    mine: query((ctx) => ctx.db.notes.withIndex("by_user", (q) => q.eq("userId", ctx.auth.requireIdentity().userId)).collect()),
    all: query((ctx) => ctx.auth.requireRole("staff") && ctx.db.notes.withIndex("by_creation").collect()),
  },
  mutations: {
    add: mutation((ctx, text: string) => ctx.db.notes.insert({ userId: ctx.auth.requireIdentity().userId, text })),
  },
});`,
  "client/index.tsx": `import { createClient, SignIn, useAuth, useLocation } from "capsule/client";
import { useState } from "preact/hooks";
import type app from "../server/index";

const { useQuery, useMutation } = createClient<typeof app>();
const All = () => <p>Staff see {useQuery("all")?.length} notes</p>;

export function App() {
  const [draft, setDraft] = useState("");
  const add = useMutation("add");
  const { roles, emailVerified } = useAuth();
  return (
    <main class="grid gap-4 p-5">
      <h1>Notes at {useLocation().pathname}</h1>
      <input aria-label="Draft" class="border" value={draft} onInput={(event) => setDraft(event.currentTarget.value)} />
      <button type="button" onClick={() => add(draft)}>Add</button>
      <p>Mine: {useQuery("mine")?.map(({ text }) => text).join(", ") || "none"}</p>
      {emailVerified && <p>Verified</p>}
      {roles.includes("staff") && <All />}
      <SignIn class="mx-auto" />
    </main>
  );
}`,
};

/** Page tests of that app, which must pass in the simulated page and in the real browser alike. */
export const SIGN_IN_TESTS = `import { createTestApp, expect, it, type Page } from "capsule/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
const EMAIL = "ann@example.test";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const code = async () => (await app.mail.list({ to: EMAIL })).at(-1)!.text.match(/\\d{8}/)![0];

async function signIn(page: Page, password: string) {
  await page.getByLabel("Email").fill(EMAIL);
  await page.getByLabel("Password").fill(password);
  await press(page, "Sign in");
}

it("signs up, and a new password signs the other device out", async () => {
  const guest = app.guest();
  await guest.mutation("add", "Debt");
  const page = await guest.open("/notes");
  await press(page, "Create an account");
  await page.getByLabel("Email").fill(EMAIL);
  await page.getByLabel("Password").fill("a long walk home");
  await press(page, "Sign up");
  await page.getByLabel("Code").fill(await code());
  await press(page, "Continue");
  await expect(page.getByText("Signed in as ann")).toBeVisible();
  await expect(page.getByText("Mine: Debt")).toBeVisible();
  await expect((await guest.open()).getByText("Signed in as ann")).toBeVisible();

  const phone = await app.guest().open();
  await signIn(phone, "a long walk home");
  await expect(phone.getByText("Mine: Debt")).toBeVisible();
  await press(page, "Change password");
  await page.getByLabel("Current password").fill("a long walk home");
  await page.getByLabel("New password").fill("another way back");
  await press(page, "Set password");
  await expect(phone.getByText("Mine: none")).toBeVisible();

  await press(page, "Delete account");
  await page.getByLabel("Current password").fill("another way back");
  await press(page, "Delete my account");
  await expect(page.getByText("Pay your debt first")).toBeVisible();
});

it("starts with no accounts, and takes roles from each call", async () => {
  const page = await app.guest().open();
  await signIn(page, "another way back");
  await expect(page.getByText("password is wrong")).toBeVisible();
  await expect((await app.user("Sam", { roles: ["staff"] }).open()).getByText("Staff see 0 notes")).toBeVisible();
  const plain = await app.user("Sam").open();
  await expect(plain.getByText("Signed in as Sam")).toBeVisible();
  expect(await plain.getByText("Staff see").count()).toBe(0);
});`;
