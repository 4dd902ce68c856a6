import {
  capsule,
  endpoint,
  id,
  mutation,
  number,
  type QueryServerContext,
  query,
  string,
  table,
  text,
  userId,
} from "lakebed/server";
import { MAX_EMAIL_LENGTH, MAX_PLACES, MAX_SHIFTS, MAX_TEXT_LENGTH } from "../shared/limits";
import { checkedText } from "./checks";
import { toCsv } from "./csv";

const schema = {
  shifts: table({ title: string(), time: string(), places: number(), position: number() }).index("by_position", [
    "position",
  ]),
  signups: table({ shiftId: id("shifts"), volunteerId: userId(), name: string(), email: string() }).index("by_shift", [
    "shiftId",
  ]),
};

type Context = QueryServerContext<typeof schema>;

const SAMPLE_SHIFTS = [
  { title: "Set up tables", time: "Saturday, 8:30 to 10:00", places: 4 },
  { title: "Plant the new beds", time: "Saturday, 10:00 to 12:30", places: 8 },
  { title: "Serve lunch", time: "Saturday, 12:30 to 14:00", places: 3 },
  { title: "Tidy up", time: "Saturday, 15:00 to 16:00", places: 5 },
];

const NOT_ORGANISER = "Only the organiser can do this";

const isOrganiser = (ctx: Context) => ctx.auth.isSignedIn && ctx.auth.userId === ctx.env.OWNER_USER_ID;

function requireOrganiser(ctx: Context) {
  if (!isOrganiser(ctx)) throw new Error(NOT_ORGANISER);
}

const signupsFor = (ctx: Context, shiftId: string) =>
  ctx.db.signups.withIndex("by_shift", (q) => q.eq("shiftId", shiftId)).take(MAX_PLACES);

async function requireShift(ctx: Context, shiftId: unknown) {
  const shift = typeof shiftId === "string" ? await ctx.db.shifts.get(shiftId) : null;
  if (!shift) throw new Error("There is no such shift");
  return shift;
}

async function roster(ctx: Context) {
  const found = [];
  for (const shift of await ctx.db.shifts.withIndex("by_position").take(MAX_SHIFTS)) {
    found.push({ ...shift, signups: await signupsFor(ctx, shift.id) });
  }
  return found;
}

export default capsule({
  name: "Sign-up sheet",
  schema,
  queries: {
    /** What anyone may see: names, and no email addresses or user ids. */
    // public: volunteers see who else is on a shift
    sheet: query(async (ctx) =>
      (await roster(ctx)).map(({ id, title, time, places, signups }) => ({
        id,
        title,
        time,
        places,
        volunteers: signups.map(({ id, name, volunteerId }) => ({ id, name, mine: volunteerId === ctx.auth.userId })),
      })),
    ),
    /** Everything, for the organiser. Anyone else gets `null`. */
    roster: query((ctx) => (isOrganiser(ctx) ? roster(ctx) : null)),
  },
  mutations: {
    signUp: mutation(async (ctx, shiftId: string, nameText: string, emailText: string) => {
      const volunteerId = ctx.auth.requireIdentity().userId;
      const name = checkedText(nameText, "A name", MAX_TEXT_LENGTH);
      const email = checkedText(emailText, "An email address", MAX_EMAIL_LENGTH);
      if (!/^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(email)) throw new Error("That is not an email address");
      const shift = await requireShift(ctx, shiftId);
      const taken = await signupsFor(ctx, shift.id);
      if (taken.some((signup) => signup.volunteerId === volunteerId)) throw new Error("You are already on this shift");
      if (taken.length >= shift.places) throw new Error("This shift is full");
      const signup = await ctx.db.signups.insert({ shiftId: shift.id, volunteerId, name, email });
      return signup.id;
    }),
    withdraw: mutation(async (ctx, signupId: string) => {
      const me = ctx.auth.requireIdentity().userId;
      const signup = typeof signupId === "string" ? await ctx.db.signups.get(signupId) : null;
      if (!signup || (signup.volunteerId !== me && !isOrganiser(ctx))) throw new Error("There is no such sign-up");
      await ctx.db.signups.delete(signup.id);
    }),
    addShift: mutation(async (ctx, titleText: string, timeText: string, places: number) => {
      requireOrganiser(ctx);
      const title = checkedText(titleText, "A title", MAX_TEXT_LENGTH);
      const time = checkedText(timeText, "A time", MAX_TEXT_LENGTH);
      if (!Number.isInteger(places) || places < 1 || places > MAX_PLACES)
        throw new Error(`A shift has from 1 to ${MAX_PLACES} places`);
      const shifts = await ctx.db.shifts.withIndex("by_position").take(MAX_SHIFTS);
      if (shifts.length === MAX_SHIFTS) throw new Error(`A sheet holds at most ${MAX_SHIFTS} shifts`);
      const shift = await ctx.db.shifts.insert({ title, time, places, position: (shifts.at(-1)?.position ?? 0) + 1 });
      return shift.id;
    }),
    deleteShift: mutation(async (ctx, shiftId: string) => {
      requireOrganiser(ctx);
      const shift = await requireShift(ctx, shiftId);
      for (const signup of await signupsFor(ctx, shift.id)) await ctx.db.signups.delete(signup.id);
      await ctx.db.shifts.delete(shift.id);
    }),
    seed: mutation(async (ctx) => {
      requireOrganiser(ctx);
      if (await ctx.db.shifts.withIndex("by_position").first()) return;
      for (const [position, shift] of SAMPLE_SHIFTS.entries()) await ctx.db.shifts.insert({ ...shift, position });
    }),
  },
  endpoints: {
    csv: endpoint({ method: "GET", path: "/api/signups.csv", readOnly: true }, async (ctx) => {
      if (!isOrganiser(ctx)) return text(NOT_ORGANISER, { status: 403 });
      const rows = (await roster(ctx)).flatMap(({ title, time, signups }) =>
        signups.map(({ name, email }) => [title, time, name, email]),
      );
      return text(toCsv([["Shift", "Time", "Name", "Email"], ...rows]), {
        headers: { "Content-Type": "text/csv; charset=utf-8" },
      });
    }),
  },
});
