// A live shop inside workerd, whose Stripe is the stand-in.
import { reset, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, beforeAll, expect, vi } from "vitest";
import { appHostName } from "../../src/protocol/objects.ts";
import { SHOP } from "./shop.ts";
import { connect, liveOf, tokenFor } from "./socket.ts";
import { type Delivery, StripeStandIn, signedRequest } from "./stripe/index.ts";
import { anonymous, owner } from "./worker.ts";

/** Answers the product's calls for the rest of the file. It stops the isolate's clock, years from now, so no alarm rings unasked. */
export function useStripe(): StripeStandIn {
  const stripe = new StripeStandIn();
  beforeAll(() => {
    vi.setSystemTime(Date.UTC(2040, 0, 1));
    vi.spyOn(globalThis, "fetch").mockImplementation((...args) => stripe.handle(new Request(...args)));
  });
  afterAll(async () => {
    await reset();
    vi.restoreAllMocks();
    vi.useRealTimers();
    expect(stripe.faults).toEqual([]);
  });
  return stripe;
}

export const deliver = async (delivery: Delivery, timestamp?: number) => {
  const request = await signedRequest(delivery, timestamp);
  return anonymous(request.url, { method: "POST", headers: request.headers, body: await request.text() });
};

/** `vi.waitFor` would move the stopped clock. */
export async function until<T>(check: () => Promise<T> | T): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await check();
    } catch (error) {
      if (tries > 600) throw error;
      await scheduler.wait(15);
    }
  }
}

export async function liveShop(files = SHOP) {
  const live = await liveOf(files);
  const { project } = live;
  const host = () => env.APP_HOSTS.getByName(appHostName(project.id, "live"));
  const call = (method: string, route: string, body?: unknown) =>
    owner.json(method, `${project.path}/apps/live${route}`, body);
  const token = await tokenFor(live.url);
  let socket = await connect(live.url, token);
  const mutation = (name: string, ...args: unknown[]) => socket.mutation(name, ...args);
  /** As the visitor's browser does. */
  async function open(url: string) {
    const location = (await anonymous(url)).headers.get("location");
    return /cs_\w+/.exec(location ?? "")?.[0];
  }
  return {
    ...{ live, project, call, mutation, open, host },
    connect: (key: string) => owner.json("PUT", `${project.path}/connections/payments`, { key }),
    overview: (search = "") => call("GET", `/payments?search=${search}`),
    query: (name: string) => socket.query(name),
    /** The calls of its hooks for one reference, oldest first. */
    heard: async (reference: string) => (await socket.query("heard")).filter((each) => each.reference === reference),
    async start(reference: string, changes = {}) {
      const url = await mutation("buy", { reference, ...changes });
      return { url, session: await open(url) };
    },
    /** Lets time pass, and rings the app's alarm if it is set. */
    async pass(ms: number) {
      vi.setSystemTime(Date.now() + ms);
      await runDurableObjectAlarm(host());
    },
    /** Ends the app's object wherever it is, as a crash does. */
    async kill() {
      await runInDurableObject(host(), (_, state) => state.abort()).catch(() => {});
      socket = await connect(live.url, token);
    },
  };
}

/** What the tests of one file do with its shop, which is deployed later than this is called. */
export function stepsOf(stripe: StripeStandIn, shop: () => Awaited<ReturnType<typeof liveShop>>) {
  async function deliverAll() {
    for (const delivery of stripe.outbox.splice(0)) await deliver(delivery);
  }
  const hooksOf = async (reference: string) => (await shop().heard(reference)).map(({ hook }) => hook);
  return {
    deliverAll,
    hooksOf,
    expectHooks: (reference: string, hooks: string[]) =>
      until(async () => expect(await hooksOf(reference)).toEqual(hooks)),
    checkoutOf: async (reference: string) => (await shop().overview(reference)).checkouts[0],
    connection: (method: string, route = "") =>
      owner.json(method, `${shop().project.path}/connections/payments${route}`),
    /** Gives its session, and what `onPaid` heard. */
    async paid(reference: string, changes = {}) {
      const { session } = await shop().start(reference, changes);
      stripe.account().pay(session);
      await deliverAll();
      const heard = async () => (await shop().heard(reference))[0] ?? Promise.reject(new Error("Not paid"));
      return { session, ...(await until(heard)) };
    },
  };
}
