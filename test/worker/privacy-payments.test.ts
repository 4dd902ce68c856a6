import { expect, it } from "vitest";
import { owner } from "../support/worker.ts";

const SERVER = `import { capsule, mutation, string, table, userId } from "capsule/server";
export default capsule({
  schema: { orders: table({ userId: userId(), paymentId: string() }).index("by_user", ["userId"]) },
  mutations: {
    refundAny: mutation(async (ctx, orderId: string) => {
      const order = await ctx.db.orders.get(orderId);
      if (order) await ctx.payments.refund(order.paymentId);
    }),
    refundOwn: mutation(async (ctx, orderId: string) => {
      const order = await ctx.db.orders.get(orderId);
      if (order?.userId !== ctx.auth.requireIdentity().userId) throw new Error("No such order");
      await ctx.payments.refund(order.paymentId);
    }),
    leave: mutation(async (ctx) => {
      const me = ctx.auth.requireIdentity().userId;
      const order = await ctx.db.orders.withIndex("by_user", (q) => q.eq("userId", me)).first();
      if (!order) throw new Error("You are no member");
      await ctx.payments.cancel(order.paymentId);
    }),
  },
});`;

it("fails a handler that refunds another's payment, and passes those that mind whose it is", async () => {
  const project = await owner.createProject({
    files: { "server/index.ts": SERVER, "client/index.tsx": "export const App = () => <p>Shop</p>;" },
  });
  const stdout = await project.run("privacy");
  expect([...new Set(stdout.match(/\w+ lets a stranger [^.]*/g))]).toEqual([
    "refundAny lets a stranger refund or cancel the payment of another person's rows of orders",
  ]);
  expect(stdout).toContain("Tried as a stranger: mutation refundAny, mutation refundOwn, mutation leave.");
});
