import {
  boolean,
  capsule,
  id,
  mutation,
  number,
  type PaginationOptions,
  type QueryServerContext,
  query,
  string,
  table,
  userId,
} from "lakebed/server";
import { KINDS, type Kind, MAX_BODY_LENGTH, MAX_COMMENTS, MAX_TITLE_LENGTH, PAGE_SIZE } from "../shared/issues";
import { checkedText } from "./checks";
import { SAMPLE_ISSUES } from "./samples";

const schema = {
  issues: table({
    number: number(),
    title: string(),
    body: string().default(""),
    kind: string(),
    open: boolean().default(true),
    authorId: userId(),
    author: string(),
  })
    .index("by_number", ["number"])
    .index("by_open", ["open", "number"]),
  comments: table({ issueId: id("issues"), body: string(), authorId: userId(), author: string() }).index("by_issue", [
    "issueId",
  ]),
};

type Context = QueryServerContext<typeof schema>;

const authorOf = (ctx: Context) => ({
  authorId: ctx.auth.requireIdentity().userId,
  author: ctx.auth.displayName || "Guest",
});

const isOwner = (ctx: Context) => ctx.auth.isSignedIn && ctx.auth.userId === ctx.env.OWNER_USER_ID;

const mayClose = (ctx: Context, issue: { authorId: string }) => issue.authorId === ctx.auth.userId || isOwner(ctx);

const commentsOn = (ctx: Context, issueId: string) =>
  ctx.db.comments.withIndex("by_issue", (q) => q.eq("issueId", issueId));

async function findIssue(ctx: Context, wanted: number) {
  if (!Number.isSafeInteger(wanted)) return null;
  return ctx.db.issues.withIndex("by_number", (q) => q.eq("number", wanted)).first();
}

async function requireIssue(ctx: Context, wanted: number) {
  const issue = await findIssue(ctx, wanted);
  if (!issue) throw new Error("There is no such issue");
  return issue;
}

export default capsule({
  name: "Issue tracker",
  schema,
  queries: {
    /** One page of the open or the closed issues, newest first. */
    // public: anyone can see what has been reported, and by whom
    issues: query(async (ctx, { open, pagination }: { open: boolean; pagination: PaginationOptions }) => {
      if (typeof open !== "boolean") throw new Error("Open is true or false");
      const result = await ctx.db.issues
        .withIndex("by_open", (q) => q.eq("open", open))
        .order("desc")
        .paginate({ cursor: pagination.cursor, numItems: Math.min(pagination.numItems, PAGE_SIZE) });
      const page = result.page.map(({ number, title, kind, author, createdAt }) => ({
        number,
        title,
        kind,
        author,
        createdAt,
      }));
      return { ...result, page };
    }),
    // public: an issue and its comments are an open discussion
    issue: query(async (ctx, wanted: number) => {
      const issue = await findIssue(ctx, wanted);
      if (!issue) return null;
      const { number, title, body, kind, open, author, createdAt } = issue;
      const rows = await commentsOn(ctx, issue.id).take(MAX_COMMENTS);
      const comments = rows.map(({ id, body, author, createdAt }) => ({ id, body, author, createdAt }));
      return { number, title, body, kind, open, author, createdAt, comments, mayClose: mayClose(ctx, issue) };
    }),
  },
  mutations: {
    /** Gives the new issue's number. Writers run one at a time, so no two issues share one. */
    file: mutation(async (ctx, titleText: string, bodyText: string, kind: Kind) => {
      const title = checkedText(titleText, "A title", MAX_TITLE_LENGTH);
      const body = bodyText === "" ? "" : checkedText(bodyText, "A description", MAX_BODY_LENGTH);
      if (!KINDS.includes(kind)) throw new Error(`The kind is one of ${KINDS.join(", ")}`);
      const last = await ctx.db.issues.withIndex("by_number").order("desc").first();
      const issue = await ctx.db.issues.insert({
        number: (last?.number ?? 0) + 1,
        title,
        body,
        kind,
        ...authorOf(ctx),
      });
      return issue.number;
    }),
    setOpen: mutation(async (ctx, wanted: number, open: boolean) => {
      if (typeof open !== "boolean") throw new Error("Open is true or false");
      const issue = await requireIssue(ctx, wanted);
      if (!mayClose(ctx, issue)) throw new Error("Only its author or the owner can close or reopen an issue");
      await ctx.db.issues.update(issue.id, { open });
    }),
    comment: mutation(async (ctx, wanted: number, text: string) => {
      const body = checkedText(text, "A comment", MAX_BODY_LENGTH);
      const issue = await requireIssue(ctx, wanted);
      if ((await commentsOn(ctx, issue.id).take(MAX_COMMENTS)).length >= MAX_COMMENTS)
        throw new Error(`An issue holds at most ${MAX_COMMENTS} comments`);
      await ctx.db.comments.insert({ issueId: issue.id, body, ...authorOf(ctx) });
    }),
    seed: mutation(async (ctx) => {
      if (!isOwner(ctx) || (await ctx.db.issues.withIndex("by_number").first())) return;
      for (const [index, sample] of SAMPLE_ISSUES.entries()) {
        await ctx.db.issues.insert({ ...sample, number: index + 1, ...authorOf(ctx) });
      }
    }),
  },
});
