import { capsule, id, mutation, type QueryServerContext, query, string, table, userId } from "lakebed/server";
import { MAX_MESSAGE_LENGTH, MAX_NAME_LENGTH, MAX_ROOMS, SHOWN_MESSAGES } from "../shared/limits";
import { checkedText } from "./checks";

const schema = {
  rooms: table({ name: string() }).index("by_name", ["name"]),
  messages: table({ roomId: id("rooms"), authorId: userId(), author: string(), body: string() }).index("by_room", [
    "roomId",
  ]),
  profiles: table({ ownerId: userId(), nickname: string() }).index("by_owner", ["ownerId"]),
};

type Context = QueryServerContext<typeof schema>;

async function findRoom(ctx: Context, name: unknown) {
  if (typeof name !== "string" || name.length > MAX_NAME_LENGTH) return null;
  return ctx.db.rooms.withIndex("by_name", (q) => q.eq("name", name)).first();
}

function myProfile(ctx: Context) {
  const me = ctx.auth.requireIdentity().userId;
  return ctx.db.profiles.withIndex("by_owner", (q) => q.eq("ownerId", me)).first();
}

const myNickname = async (ctx: Context) => (await myProfile(ctx))?.nickname ?? (ctx.auth.displayName || "Guest");

export default capsule({
  name: "Chat rooms",
  schema,
  queries: {
    rooms: query(async (ctx) => (await ctx.db.rooms.withIndex("by_name").take(MAX_ROOMS)).map((room) => room.name)),
    nickname: query((ctx) => myNickname(ctx)),
    /** The room's latest messages, oldest first, or `null` when there is no such room. User ids stay on the server. */
    // public: everyone in a room reads its messages, under the nicknames that people chose
    messages: query(async (ctx, roomName: string) => {
      const room = await findRoom(ctx, roomName);
      if (!room) return null;
      const inRoom = ctx.db.messages.withIndex("by_room", (q) => q.eq("roomId", room.id));
      const latest = await inRoom.order("desc").take(SHOWN_MESSAGES);
      return latest.reverse().map(({ id, author, authorId, body, createdAt }) => {
        return { id, author, body, createdAt, mine: authorId === ctx.auth.userId };
      });
    }),
  },
  mutations: {
    /** Gives the room's name as it appears in its address. Opening a room that exists just joins it. */
    openRoom: mutation(async (ctx, title: string) => {
      ctx.auth.requireIdentity();
      const words = checkedText(title, "A room's name", MAX_NAME_LENGTH)
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}]+/gu);
      if (!words) throw new Error("A room's name needs a letter or a digit");
      const name = words.join("-").slice(0, MAX_NAME_LENGTH);
      if (await findRoom(ctx, name)) return name;
      const rooms = await ctx.db.rooms.withIndex("by_name").take(MAX_ROOMS);
      if (rooms.length >= MAX_ROOMS) throw new Error(`There can be at most ${MAX_ROOMS} rooms`);
      await ctx.db.rooms.insert({ name });
      return name;
    }),
    send: mutation(async (ctx, roomName: string, text: string) => {
      const authorId = ctx.auth.requireIdentity().userId;
      const body = checkedText(text, "A message", MAX_MESSAGE_LENGTH);
      const room = await findRoom(ctx, roomName);
      if (!room) throw new Error("There is no such room");
      const message = await ctx.db.messages.insert({ roomId: room.id, authorId, author: await myNickname(ctx), body });
      return message.id;
    }),
    deleteMessage: mutation(async (ctx, messageId: string) => {
      const message = typeof messageId === "string" ? await ctx.db.messages.get(messageId) : null;
      if (message?.authorId !== ctx.auth.requireIdentity().userId)
        throw new Error("Only its author can delete a message");
      await ctx.db.messages.delete(message.id);
    }),
    setNickname: mutation(async (ctx, text: string) => {
      const nickname = checkedText(text, "A nickname", MAX_NAME_LENGTH);
      const profile = await myProfile(ctx);
      if (profile) await ctx.db.profiles.update(profile.id, { nickname });
      else await ctx.db.profiles.insert({ ownerId: ctx.auth.requireIdentity().userId, nickname });
    }),
    seed: mutation(async (ctx) => {
      if (await ctx.db.rooms.withIndex("by_name").first()) return;
      for (const name of ["general", "ideas", "random"]) await ctx.db.rooms.insert({ name });
    }),
  },
});
