import { Hono } from "hono";
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { testUser } from "../protocol/app.ts";
import { BECOME_PATH, TestIdentity } from "../protocol/checked-app.ts";
import { SOCKET_PATH, TAB_HEADER } from "../protocol/real-page.ts";
import { acceptSocket } from "./accept-socket.ts";
import { baseOf, type InApp } from "./context.ts";
import { identify, keepVisit, newVisit } from "./identity.ts";
import { UNTRUSTED } from "./responses.ts";

const Frames = z.object({ frames: z.array(z.string()) });
const Opened = z.object({ id: z.string() });
const SignIn = z.object({ returnTo: z.string().startsWith("/").default("/") });

/** What only the copy that the real browser checks answers. No route of the builder leads to that host. */
export const checkedRoutes = new Hono<InApp>()
  .post(`/${SOCKET_PATH}`, async (c, next) => {
    const { checked, sockets } = c.env.app;
    if (!checked) return next();
    for (const old of checked.dropOld()) await sockets.closed(old);
    const response = await acceptSocket(c);
    const tab = c.req.header(TAB_HEADER);
    // Or the page before a reload would stay in its channels.
    const left = tab && c.req.query("build") && checked.passTab(tab, Opened.parse(await response.clone().json()).id);
    if (left) await sockets.closed(left);
    return response;
  })
  .post(`/${SOCKET_PATH}/:id`, async (c, next) => {
    const { checked, sockets } = c.env.app;
    if (!checked) return next();
    const socket = checked.use(c.req.param("id"));
    for (const frame of (await readJson(c, Frames)).frames) if (socket) await sockets.receive(socket, frame);
    await sockets.settled();
    return c.json({ frames: socket?.take() ?? [], isClosed: socket?.readyState !== WebSocket.OPEN }, 200, UNTRUSTED);
  })
  .post(BECOME_PATH, async (c, next) => {
    if (!c.env.app.checked) return next();
    await keepVisit(c, newVisit(await c.env.app.accounts.admitTestUser(await readJson(c, TestIdentity))));
    return c.body(null, 204);
  })
  // In Google's place, it signs the visitor in as the simulated page does.
  .post("/__lakebed/auth/google", async (c, next) => {
    const { app } = c.env;
    if (!app.checked) return next();
    const { returnTo } = await readJson(c, SignIn);
    const [visitor, account] = [await identify(c), testUser("Tester")];
    if (visitor?.kind === "guest") await app.upgradeGuest(visitor.userId, account);
    if (visitor?.kind !== "account") await keepVisit(c, newVisit(await app.accounts.admitTestUser(account)));
    // A page that goes to its own address with a fragment is not loaded again.
    return c.json({ url: `${baseOf(c)}__lakebed/auth/back?${new URLSearchParams({ returnTo })}` });
  })
  .get("/__lakebed/auth/back", async (c, next) =>
    c.env.app.checked ? c.redirect(baseOf(c) + SignIn.parse(c.req.query()).returnTo.slice(1), 303) : next(),
  );
