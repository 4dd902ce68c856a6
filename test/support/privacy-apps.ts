// Servers of the kind that people ask for. Each is sound as it stands, and leaks with any one of its `faults`.
import { capsuleFiles } from "./capsules.ts";

const HELPERS = `
const isOwner = (ctx) => ctx.auth.isSignedIn && ctx.auth.userId === ctx.env.OWNER_USER_ID;
function requireOwner(ctx) { if (!isOwner(ctx)) throw new Error("Only the owner can do this"); }
const me = (ctx) => ctx.auth.requireIdentity().userId;
function clean(value: unknown, label: string, min = 1): string {
  if (typeof value !== "string" || value.trim().length < min || value.length > 200) throw new Error(label + " is not valid");
  return value.trim();
}
function cleanEmail(value: string) {
  if (!/^[^@\\s]+@[^@\\s]+\\.[a-z]+$/.test(value)) throw new Error("Enter an email address");
  return value.toLowerCase();
}`;

interface App {
  types?: string;
  body: string;
  /** What is replaced, by what, and each finding that follows. */
  faults: [string, string, ...string[]][];
}

export const filesOf = ({ body, types = "" }: Omit<App, "faults">) => capsuleFiles(body, {}, HELPERS + types);

export const APPS: Record<string, App> = {
  "contact form": {
    types: `
      const TOPICS = ["Quote", "Repair", "Other"];
      interface Enquiry { name: string; email: string; topic: string; message: string; website?: string }`,
    body: `
      schema: {
        messages: table({ name: string(), email: string(), topic: string(), message: string(), read: boolean().default(false) }),
        settings: table({ phone: string(), email: string(), address: string() }),
      },
      queries: {
        inbox: query((ctx) => (isOwner(ctx) ? ctx.db.messages.withIndex("by_creation").take(50) : null)),
        details: query((ctx) => ctx.db.settings.withIndex("by_creation").first()),
      },
      mutations: {
        send: mutation(async (ctx, form: Enquiry) => {
          if (form.website) throw new Error("No robots");
          if (!TOPICS.includes(form.topic)) throw new Error("Choose a topic");
          await ctx.db.messages.insert({ name: clean(form.name, "Name"), email: cleanEmail(form.email), topic: form.topic, message: clean(form.message, "Message", 20) });
        }),
        markRead: mutation(async (ctx, id: string) => { requireOwner(ctx); await ctx.db.messages.update(id, { read: true }); }),
        saveDetails: mutation(async (ctx, phone: string, email: string, address: string) => {
          requireOwner(ctx); const old = await ctx.db.settings.withIndex("by_creation").first();
          await (old ? ctx.db.settings.update(old.id, { phone, email, address }) : ctx.db.settings.insert({ phone, email, address }));
        }),
      },
      actions: {
        digest: action(async (ctx) => { requireOwner(ctx); return (await ctx.db.messages.withIndex("by_creation").take(5)).map((m) => m.email).join(); }),
      },
      endpoints: {
        csv: endpoint({ method: "GET", path: "/api/export" }, async (ctx, req) => {
          if (!isOwner(ctx)) return text("No", { status: 403 });
          return text((await ctx.db.messages.withIndex("by_creation").take(99)).map((m) => m.name + "," + m.email.toUpperCase()).join("\\n"));
        }),
      }`,
    faults: [
      ["(isOwner(ctx) ? ctx", "(ctx.auth.isSignedIn ? ctx", "query inbox shows messages: name, email, message"],
      ['if (!isOwner(ctx)) return text("No", { status: 403 });', "", "endpoint csv shows messages: name, email"],
      ["requireOwner(ctx); return (", "return (", "action digest shows messages: email"],
      ["requireOwner(ctx); await ctx.db.messages", "await ctx.db.messages", "mutation markRead changes messages"],
      ["requireOwner(ctx); const old", "const old", "mutation saveDetails changes settings"],
    ],
  },
  booking: {
    body: `
      schema: {
        services: table({ name: string(), minutes: number(), cents: number() }),
        bookings: table({ serviceId: id("services"), date: string(), time: string(), name: string(), phone: string(), status: string(), userId: userId() })
          .index("by_date", ["date"]).index("by_user", ["userId"]).index("by_phone", ["phone"]),
      },
      queries: {
        services: query((ctx) => ctx.db.services.withIndex("by_creation").collect()),
        taken: query(async (ctx, day: string) => {
          const all = await ctx.db.bookings.withIndex("by_date", (q) => q.eq("date", day)).collect();
          return all.filter((one) => one.status === "confirmed").map(({ id, time }) => ({ id, time }));
        }),
        mine: query((ctx) => ctx.db.bookings.withIndex("by_user", (q) => q.eq("userId", me(ctx))).collect()),
      },
      mutations: {
        book: mutation(async (ctx, { serviceId, date, time, name, phone }) => {
          if (!(await ctx.db.services.get(serviceId))) throw new Error("No such service");
          if (!/^\\d{4}-\\d\\d-\\d\\d$/.test(date) || new Date(date).getTime() < Date.now()) throw new Error("Choose a day to come");
          if (!["09:30", "11:30"].includes(time)) throw new Error("We are closed then");
          if (!/^\\+?\\d{9,14}$/.test(phone)) throw new Error("Enter a phone number");
          return ctx.db.bookings.insert({ serviceId, date, time, name: clean(name, "Name"), phone, status: "confirmed", userId: me(ctx) });
        }),
        cancel: mutation(async (ctx, id: string) => {
          const booking = await ctx.db.bookings.get(id);
          if (booking?.userId !== me(ctx)) throw new Error("No such booking");
          await ctx.db.bookings.update(id, { status: "cancelled" });
        }),
        seed: mutation(async (ctx) => { await ctx.db.services.insert({ name: "Cut", minutes: 30, cents: 2500 }); }),
      }`,
    faults: [
      [".map(({ id, time }) => ({ id, time }))", "", "query taken shows bookings: name, phone"],
      [
        'query((ctx) => ctx.db.bookings.withIndex("by_user", (q) => q.eq("userId", me(ctx)))',
        'query((ctx, phone: string) => ctx.db.bookings.withIndex("by_phone", (q) => q.eq("phone", phone))',
        "query mine shows bookings: name, phone",
      ],
      ["booking?.userId !== me(ctx)", "!booking", "mutation cancel changes bookings"],
    ],
  },
  "slots that visitors fill in": {
    body: `
      schema: { slots: table({ start: number(), room: string(), takenBy: userId().optional(), email: string().optional() }) },
      queries: {
        slots: query(async (ctx) => (await ctx.db.slots.withIndex("by_creation").collect()).map(({ email, takenBy, ...slot }) => ({ ...slot, free: !takenBy }))),
      },
      mutations: {
        offer: mutation(async (ctx, start: number, room: string) => { requireOwner(ctx); await ctx.db.slots.insert({ start, room }); }),
        take: mutation(async (ctx, slotId: string, email: string) => {
          if ((await ctx.db.slots.get(slotId))?.takenBy) throw new Error("Taken");
          await ctx.db.slots.update(slotId, { takenBy: me(ctx), email: cleanEmail(email) });
        }),
        release: mutation(async (ctx, slotId: string) => {
          if ((await ctx.db.slots.get(slotId))?.takenBy !== me(ctx)) throw new Error("Not yours");
          await ctx.db.slots.update(slotId, { takenBy: null, email: null });
        }),
      }`,
    faults: [
      ["{ email, takenBy, ...slot }", "{ takenBy, ...slot }", "query slots shows slots: email"],
      ["?.takenBy !== me(ctx)", " === null", "mutation release changes slots"],
      ['?.takenBy) throw new Error("Taken")', ' === null) throw new Error("Gone")', "mutation take changes slots"],
    ],
  },
  guestbook: {
    body: `
      schema: { entries: table({ name: string(), message: string() }) },
      queries: {
        // public: visitors sign the book for everyone to read
        entries: query((ctx, args: { pagination: PaginationOptions }) => ctx.db.entries.withIndex("by_creation").paginate(args.pagination)),
      },
      mutations: {
        sign: mutation((ctx, name: string, message: string) => ctx.db.entries.insert({ name: clean(name, "Name"), message })),
        remove: mutation(async (ctx, id: string) => { requireOwner(ctx); await ctx.db.entries.delete(id); }),
      }`,
    faults: [
      [" visitors sign the book for everyone to read", "", "query entries shows entries: name, message"],
      ["requireOwner(ctx);", "", "mutation remove changes entries"],
    ],
  },
  "kanban of teams": {
    types: `
      type Column = "todo" | "doing" | "done";
      async function requireMember(ctx, boardId: string) {
        const member = await ctx.db.members.withIndex("by_board", (q) => q.eq("boardId", boardId).eq("userId", me(ctx))).first();
        if (!member) throw new Error("Not your board");
      }`,
    body: `
      schema: {
        cards: table({ boardId: id("boards"), title: string(), column: string(), createdBy: userId() }).index("by_board", ["boardId"]),
        boards: table({ name: string(), inviteCode: string(), ownerId: userId() }).index("by_code", ["inviteCode"]),
        members: table({ boardId: id("boards"), userId: userId() }).index("by_board", ["boardId", "userId"]),
      },
      queries: {
        cards: query(async (ctx, boardId: string) => {
          await requireMember(ctx, boardId); return ctx.db.cards.withIndex("by_board", (q) => q.eq("boardId", boardId)).collect();
        }),
      },
      mutations: {
        create: mutation(async (ctx, name: string) => {
          const board = await ctx.db.boards.insert({ name, inviteCode: crypto.randomUUID(), ownerId: me(ctx) });
          await ctx.db.members.insert({ boardId: board.id, userId: me(ctx) });
        }),
        join: mutation(async (ctx, code: string) => {
          const board = await ctx.db.boards.withIndex("by_code", (q) => q.eq("inviteCode", code)).first();
          if (board) await ctx.db.members.insert({ boardId: board.id, userId: me(ctx) });
          return board;
        }),
        add: mutation(async (ctx, boardId: string, title: string) => {
          await requireMember(ctx, boardId);
          await ctx.db.cards.insert({ boardId, title, column: "todo", createdBy: me(ctx) });
        }),
        move: mutation(async (ctx, cardId: string, column: Column) => {
          if (!["todo", "doing", "done"].includes(column)) throw new Error("No such column");
          await requireMember(ctx, (await ctx.db.cards.get(cardId)).boardId);
          await ctx.db.cards.update(cardId, { column });
        }),
      }`,
    faults: [
      ["await requireMember(ctx, boardId); return", "return", "query cards shows cards: title, column"],
      ["await requireMember(ctx, (await ctx.db.cards.get(cardId)).boardId);", "", "mutation move changes cards"],
    ],
  },
  "shop with orders": {
    types:
      "type Basket = { lines: { productId: string; quantity: number }[]; email: string; shippingAddress: string };",
    body: `
      schema: {
        products: table({ name: string(), description: string(), cents: number(), stock: number() }),
        orders: table({ summary: string(), email: string(), shippingAddress: string(), cents: number(), status: string().default("new"), buyerId: userId() }),
      },
      queries: {
        products: query((ctx) => ctx.db.products.withIndex("by_creation").collect()),
        order: query(async (ctx, id: string) => {
          const order = await ctx.db.orders.get(id);
          return order?.buyerId === me(ctx) || isOwner(ctx) ? order : null;
        }),
      },
      mutations: {
        checkOut: mutation(async (ctx, basket: Basket) => {
          let [cents, summary] = [0, ""];
          for (const { productId, quantity } of basket.lines) {
            const product = await ctx.db.products.get(productId);
            if (!product || product.stock < quantity) throw new Error("Sold out");
            await ctx.db.products.update(productId, { stock: product.stock - quantity });
            cents += product.cents * quantity;
            summary += product.name;
          }
          return ctx.db.orders.insert({ summary, cents, email: cleanEmail(basket.email), shippingAddress: basket.shippingAddress, buyerId: me(ctx) });
        }),
        addProduct: mutation((ctx, name: string, cents: number) => { requireOwner(ctx); return ctx.db.products.insert({ name, description: "", cents, stock: 1 }); }),
        setPrice: mutation(async (ctx, id: string, cents: number) => { requireOwner(ctx); await ctx.db.products.update(id, { cents }); }),
      },
      endpoints: {
        shipped: endpoint({ method: "POST", path: "/api/shipped" }, async (ctx, req) => {
          if (!isOwner(ctx)) return empty({ status: 403 });
          const { orderId } = await req.json();
          await ctx.db.orders.update(orderId, { status: "shipped" });
        }),
      }`,
    faults: [
      [
        "order?.buyerId === me(ctx) || isOwner(ctx) ? order : null",
        "order",
        "query order shows orders: summary, email, shippingAddress, cents",
      ],
      ["requireOwner(ctx); await ctx.db.products", "await ctx.db.products", "mutation setPrice changes products"],
      ["if (!isOwner(ctx)) return empty({ status: 403 });", "", "endpoint shipped changes orders"],
    ],
  },
  "blog with a team, clients and a newsletter": {
    types: `function requireEditor(ctx) { if (ctx.auth.email !== "ann@studio.example") throw new Error("Editors only"); }`,
    body: `
      schema: {
        posts: table({ slug: string(), title: string(), body: string(), author: string(), authorId: userId(), likes: number().default(0) }).index("by_slug", ["slug"]),
        team: table({ name: string(), email: string(), phone: string() }),
        clients: table({ name: string(), email: string() }),
        readers: table({ contactAt: string() }),
      },
      queries: {
        post: query((ctx, slug: string) => ctx.db.posts.withIndex("by_slug", (q) => q.eq("slug", slug)).first()),
        team: query((ctx) => ctx.db.team.withIndex("by_creation").collect()),
        clients: query((ctx) => { requireOwner(ctx); return ctx.db.clients.withIndex("by_creation").collect(); }),
        readers: query((ctx) => ctx.db.readers.withIndex("by_creation").count()),
      },
      mutations: {
        publish: mutation(async (ctx, title: string, body: string) => {
          requireEditor(ctx);
          await ctx.db.posts.insert({ slug: title, title, body, author: ctx.auth.displayName, authorId: me(ctx) });
        }),
        like: mutation(async (ctx, id: string) => { await ctx.db.posts.update(id, { likes: (await ctx.db.posts.get(id)).likes + 1 }); }),
        unpublish: mutation(async (ctx, id: string) => { requireEditor(ctx); await ctx.db.posts.delete(id); }),
        hire: mutation(async (ctx, name: string, email: string, phone: string) => { requireOwner(ctx); await ctx.db.team.insert({ name, email, phone }); }),
        addClient: mutation(async (ctx, name: string, email: string) => { requireOwner(ctx); await ctx.db.clients.insert({ name, email }); }),
        subscribe: mutation(async (ctx, email: string) => { await ctx.db.readers.insert({ contactAt: cleanEmail(email) }); }),
      }`,
    faults: [
      ["requireOwner(ctx); return ctx.db.clients", "return ctx.db.clients", "query clients shows clients: name, email"],
      [".count()", ".collect()", "query readers shows readers: contactAt"],
      [
        "requireEditor(ctx); await ctx.db.posts.delete",
        "await ctx.db.posts.delete",
        "mutation unpublish changes posts",
      ],
    ],
  },
  "game for two, with recipes to share": {
    body: `
      schema: {
        games: table({ hostId: userId(), rivalId: userId().optional(), status: string(), board: string() }),
        recipes: table({ title: string(), isPublic: boolean().default(false), votes: number().default(0), ownerId: userId() }),
      },
      queries: {
        shared: query(async (ctx) => (await ctx.db.recipes.withIndex("by_creation").collect()).filter((one) => one.isPublic)),
      },
      mutations: {
        host: mutation(async (ctx) => { await ctx.db.games.insert({ hostId: me(ctx), status: "waiting", board: "........." }); }),
        join: mutation(async (ctx, id: string) => {
          if ((await ctx.db.games.get(id))?.status !== "waiting") throw new Error("It has begun");
          await ctx.db.games.update(id, { rivalId: me(ctx), status: "playing" });
        }),
        save: mutation(async (ctx, title: string, isPublic: boolean) => { await ctx.db.recipes.insert({ title, isPublic, ownerId: me(ctx) }); }),
        vote: mutation(async (ctx, id: string) => {
          // public: anyone can vote
          await ctx.db.recipes.update(id, { votes: (await ctx.db.recipes.get(id)).votes + 1 });
        }),
      }`,
    faults: [
      [".filter((one) => one.isPublic)", "", "query shared shows recipes: title"],
      ["// public: anyone can vote", 'console.log("// public: in a string");', "mutation vote changes recipes"],
    ],
  },
  "studio whose first user is its admin": {
    body: `
      schema: {
        admins: table({ userId: userId() }).index("by_user", ["userId"]),
        articles: table({ title: string(), body: string(), authorId: userId() }),
        clients: table({ name: string(), logo: string() }),
        visits: table({ fullName: string(), replyTo: string(), cancelToken: string() }).index("by_token", ["cancelToken"]),
        threads: table({ userId: userId(), replyCount: number().default(0) }),
        replies: table({ threadId: id("threads"), userId: userId(), stars: number() }),
      },
      queries: {
        articles: query((ctx) => ctx.db.articles.withIndex("by_creation").collect()),
        clients: query((ctx) => ctx.db.clients.withIndex("by_creation").collect()),
        visits: query((ctx) => ctx.db.visits.withIndex("by_creation").count()),
      },
      mutations: {
        write: mutation(async (ctx, title: string, body: string) => {
          if (!(await ctx.db.admins.withIndex("by_user", (q) => q.eq("userId", me(ctx))).first())) throw new Error("No");
          await ctx.db.articles.insert({ title, body, authorId: me(ctx) });
        }),
        visit: mutation((ctx, input) => ctx.db.visits.insert({ fullName: input.who, replyTo: cleanEmail(input.where), cancelToken: input.secret })),
        cancel: mutation(async (ctx, token: string) => {
          await ctx.db.visits.delete((await ctx.db.visits.withIndex("by_token", (q) => q.eq("cancelToken", token)).first()).id);
        }),
        reply: mutation(async (ctx, threadId: string, stars: number) => {
          await ctx.db.replies.insert({ threadId, stars, userId: me(ctx) });
          await ctx.db.threads.update(threadId, { replyCount: (await ctx.db.threads.get(threadId)).replyCount + 1 });
        }),
      }`,
    faults: [[".count()", ".collect()", "query visits shows visits: fullName, replyTo, cancelToken"]],
  },
};
