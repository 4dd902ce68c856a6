// These set the clock of the isolate that the product runs in. The client sends its cookies however old they are.
import { afterEach, beforeAll, beforeEach, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { cookiesOf } from "../support/cookies.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { anonymous, owner } from "../support/worker.ts";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const START = Date.now();
const setClock = (seconds: number) => vi.setSystemTime(START + seconds * 1000);

const FILES = capsuleFiles(
  'schema: {}, endpoints: { who: endpoint({ method: "GET", path: "/who" }, ({ auth }) => json(auth.userId)) }',
);
let project: Awaited<ReturnType<typeof owner.createProject>>;
let url: string;
const ownerLink = async () => (await owner.json("POST", `${project.path}/live/owner-link`)).url;
const visit = async (cookie = "") =>
  cookiesOf(await anonymous(`${url}__lakebed/auth/session`, { method: "POST", headers: { cookie } }));
const userOf = async (cookie: string) => (await anonymous(`${url}who`, { headers: { cookie } })).json();
const isKnownToApp = async (cookie: string) => (await userOf(cookie)) !== null;
const invite = (hours?: number) => owner.json("POST", `${project.path}/invites`, { hours });
const isPending = async (made: { id: string }) =>
  (await owner.json("GET", `${project.path}/invites`)).invites.some(({ id }) => id === made.id);

beforeAll(async () => {
  project = await owner.createProject({ files: FILES });
  ({ url } = JSON.parse(await project.run("deploy --json")));
});
beforeEach(() => void setClock(0));
afterEach(() => void vi.useRealTimers());

it.each([
  [
    "a sign-in lasts 30 days",
    30 * DAY,
    async () => cookiesOf(await anonymous("/v1/sign-in", { method: "POST", body: JSON.stringify({ key: OWNER_KEY }) })),
    async (cookie) => (await anonymous("/v1/me", { headers: { cookie } })).ok,
  ],
  ["an invitation lasts 7 days", 7 * DAY, () => invite(), isPending],
  ["an invitation can last 720 hours", 720 * HOUR, () => invite(720), isPending],
  ["an owner's link lasts a minute", MINUTE, ownerLink, async (link) => (await anonymous(link)).status === 303],
  ["a guest's identity lasts 400 days", 400 * DAY, () => visit(), isKnownToApp],
  [
    "a visitor's sign-in lasts 30 days",
    30 * DAY,
    async () => cookiesOf(await anonymous(await ownerLink())),
    isKnownToApp,
  ],
])("%s", async (_, seconds, make, works) => {
  const [first, second] = [await make(), await make()];
  setClock(seconds - 1);
  expect(await works(first)).toBe(true);
  setClock(seconds + 1);
  expect(await works(second)).toBe(false);
});

it("counts a guest's 400 days from the last visit", async () => {
  const cookie = await visit();
  const userId = await userOf(cookie);
  setClock(399 * DAY);
  const renewed = await visit(cookie);
  setClock(798 * DAY);
  expect([await userOf(cookie), await userOf(renewed)]).toEqual([null, userId]);
});

it("keeps an app answering when the clock is set back", async () => {
  const cookie = await visit();
  const userId = await userOf(cookie);
  setClock(-DAY);
  expect([await userOf(cookie), await userOf(cookie)]).toEqual([userId, userId]);
});
