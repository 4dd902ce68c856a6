import type * as z from "zod";
import * as accounts from "../protocol/accounts.ts";
import * as api from "../protocol/api.ts";
import * as runs from "../protocol/app-runs.ts";
import * as data from "../protocol/data.ts";
import { DoctorReport } from "../protocol/doctor.ts";
import { Domain, DomainList } from "../protocol/domains.ts";
import * as git from "../protocol/git.ts";
import * as hosting from "../protocol/hosting.ts";
import { LakebedTokenBody } from "../protocol/lakebed.ts";
import * as queue from "../protocol/queue.ts";
import * as versions from "../protocol/versions.ts";

export interface Operation {
  summary: string;
  /** Of a success. */
  status: number;
  /** The schema that the route parses its body with, or the media type of a body that is not parsed as JSON. */
  body?: z.ZodType | string;
  query?: z.ZodObject;
  headers?: string[];
  reply?: z.ZodType;
  isPublic?: boolean;
}

const op = (status: number, summary: string, body?: Operation["body"], more: Partial<Operation> = {}): Operation => ({
  status,
  summary,
  body,
  ...more,
});
const read = (summary: string, more?: Partial<Operation>) => op(200, summary, undefined, more);

const BYTES = "application/octet-stream";
const isPublic = { isPublic: true };
const keyed = { headers: ["X-Model-Key"] };

const OF_A_PROJECT: Record<string, Operation> = {
  "GET ": read("The project's state, the caller's role and their Preview URL"),
  "PATCH ": op(204, "Rename the project", api.RenameProjectBody),
  "DELETE ": op(204, "Delete the project, with its live app and all that they store"),
  "POST /duplicate": op(201, "Copy the files to a new project", api.DuplicateBody),
  "GET /export": read("The files as a zip"),
  "GET /events": op(101, "A WebSocket of changes", undefined, { query: api.EventsQuery }),
  "POST /exec": op(200, "Run a command line in the shell", api.ExecBody),
  "GET /exec/:execId": read("Wait for the result of a command line that was given this id"),
  "POST /exec/:execId/interrupt": op(204, "Interrupt that command line"),
  "POST /commands/build": op(200, "Build, and refresh Preview"),
  "POST /commands/lint": op(200, "Check syntax, imports, types and deploy rules"),
  "POST /commands/deploy": op(200, "Check, publish and probe the app", api.DeployBody),
  "GET /lakebed": read("The app on Lakebed, with its claim link"),
  "PUT /target": op(204, "Choose where deploys go", api.TargetBody),
  "PUT /allowed-hosts": op(204, "Set the hosts that the app's server may call", api.AllowedHostsBody),
  "POST /preview/reset": op(204, "Delete Preview's rows, and run seed"),

  "GET /files": read("List the files", { query: api.FilesQuery }),
  "GET /files/:path": read("A file's bytes, with an ETag"),
  "PUT /files/:path": op(200, "Write a file", BYTES, { headers: ["If-Match", "If-None-Match"] }),
  "DELETE /files/:path": op(204, "Delete a file or a folder", undefined, { headers: ["If-Match"] }),
  "POST /moves": op(204, "Rename a file or a folder", api.MoveBody),

  "POST /messages": op(202, "Send the agent a message", api.MessageBody, {
    headers: ["X-Model-Key", "Idempotency-Key"],
  }),
  "GET /runs/:runId": read("A message's run"),
  "PATCH /runs/:runId": op(200, "Edit a queued message, or hold it for an edit", queue.EditBody, keyed),
  "POST /runs/:runId/stop": op(200, "Stop a run", queue.StopBody),
  "POST /runs/:runId/steer": op(200, "Have a queued message take over after the current step"),
  "POST /runs/:runId/resume": op(202, "Resume a run, or give it its key", api.ResumeBody, keyed),
  "GET /usage": read("The project's steps, tokens and cost"),
  "GET /chats": read("List the chats"),
  "POST /chats": op(201, "Start a chat", api.NewChatBody),
  "GET /chats/:chatId": read("A page of a chat", { query: api.ChatPageQuery }),
  "PATCH /chats/:chatId": op(200, "Rename a chat", api.ChatBody),
  "POST /chats/:chatId/resume": op(204, "Go on with the messages that a Stop paused"),
  "DELETE /chats/:chatId": op(204, "Delete a chat"),
  "POST /attachments": op(201, "Upload a picture for a message", BYTES),
  "GET /attachments/:attachmentId": read("An attached picture"),

  "GET /versions": read("List the versions, newest first"),
  "POST /versions": op(201, "Make a version now", versions.NameVersionBody),
  "GET /versions/undone": read("The runs whose changes a restore has taken back"),
  "PATCH /versions/:version": op(200, "Name a version", versions.BookmarkBody),
  "GET /versions/:version/undo": read("What restoring it with keepEdits would keep and lose"),
  "GET /versions/:version/diff": read("What a version changed", { query: versions.VersionDiffQuery }),
  "POST /versions/:version/preview": op(200, "Run a version on a copy of the data", versions.PreviewVersionBody),
  "POST /versions/:version/restore": op(201, "Restore a version, as a new one", versions.RestoreBody),

  "GET /apps/:app/logs": read("The log of the app `preview` or `live`", { query: data.LogsQuery }),
  "GET /apps/:app/events": op(101, "A WebSocket that says when its rows or its log have changed"),
  "GET /apps/:app/tables": read("Its tables, fields and numbers of rows"),
  "GET /apps/:app/tables/:table": read("A page of rows, newest first", { query: data.RowsQuery }),
  "PATCH /apps/:app/tables/:table/:row": op(204, "Change a row", data.RowBody),
  "DELETE /apps/:app/tables/:table/:row": op(204, "Delete a row"),

  "GET /secrets": read("The names of the app's secrets"),
  "PUT /secrets/:name": op(204, "Set a secret", hosting.SecretBody),
  "DELETE /secrets/:name": op(204, "Delete a secret"),
  "DELETE /live": op(204, "Take the live app down"),
  "PUT /live/slug": op(200, "Change the live app's address", hosting.SlugBody),
  "GET /live/domains": read("List the custom domains", { reply: DomainList }),
  "PUT /live/domains/:hostname": op(200, "Attach a custom domain, or check it again", hosting.ConfirmBody, {
    reply: Domain,
  }),
  "DELETE /live/domains/:hostname": op(204, "Detach a custom domain"),
  "POST /live/owner-link": op(200, "A link that signs in to the live app as its owner"),
  "GET /live/releases": read("List the releases"),
  "POST /live/releases/:release/rollback": op(200, "Serve a release again", hosting.ConfirmBody),
  "GET /live/data": read("Export the live app's data", { query: hosting.ExportQuery }),
  "PUT /live/data": op(200, "Replace the live app's rows with an export", "application/json", {
    query: hosting.ConsentQuery,
  }),
  "GET /live/backups": read("List the backups"),
  "GET /live/backups/:backup": read("Export a backup", { query: hosting.ExportQuery }),
  "DELETE /live/backups/:backup": op(204, "Delete a backup"),
  "POST /live/backups/:backup/restore": op(200, "Restore a backup", hosting.ConsentBody),

  "GET /git": read("The repository's status"),
  "GET /git/diff": read("Uncommitted changes, or a commit's", { query: git.DiffQuery }),
  "GET /git/log": read("A page of commits", { query: git.LogQuery }),
  "POST /git/save": op(201, "Commit, and push to a new repository", git.SaveRepoBody),
  "POST /git/commit": op(200, "Commit every change", git.CommitBody),
  "POST /git/push": op(200, "Push the branch, never by force"),
  "POST /git/fetch": op(200, "Fetch from GitHub"),
  "POST /git/pull": op(200, "Fetch and merge"),
  "POST /git/resolve": op(200, "Keep one side of a conflicted file", git.ResolveBody),
  "POST /git/abort": op(200, "Abort a merge"),
  "POST /git/switch": op(200, "Switch branch", git.BranchBody),
  "POST /git/branches": op(201, "Create a branch, and switch to it", git.BranchBody),
  "DELETE /git/branches/:branch": op(200, "Delete a local branch", undefined, { query: git.DeleteBranchQuery }),

  "GET /members": read("List the members"),
  "DELETE /members/:member": op(204, "Remove a member, or leave"),
  "GET /invites": read("List the open invitations"),
  "POST /invites": op(201, "Make an invitation for one person", accounts.InviteBody),
  "DELETE /invites/:invite": op(204, "Withdraw an invitation"),
};

/** What /openapi.json says of each route. A test holds it to the router, and to the bodies that the routes accept. */
export const OPERATIONS: Record<string, Operation> = {
  "GET /health": read("The Worker answers", isPublic),
  "GET /ready": read("A Durable Object answers", isPublic),
  "GET /v1/sign-in": read("The ways to sign in", isPublic),
  "POST /v1/sign-in": op(200, "Trade the owner key for a cookie", api.SignInBody, isPublic),
  "POST /v1/sign-in/github": op(200, "Begin a sign-in at GitHub", accounts.GitHubTripBody, isPublic),
  "POST /v1/sign-out": op(204, "End this sign-in"),

  "POST /v1/apps": op(202, "Turn a prompt into a live app", runs.AppBody, {
    headers: ["X-Model-Key", "Idempotency-Key"],
    reply: runs.AppRunIds,
  }),
  "GET /v1/apps": read("The caller's runs, newest first", { query: runs.AppRunsQuery, reply: runs.AppRunPage }),
  "GET /v1/apps/:runId": read("Where a run is", { reply: runs.AppRun }),

  "GET /v1/me": read("The caller"),
  "GET /v1/me/sign-ins": read("List the caller's sign-ins"),
  "DELETE /v1/me/sign-ins/:signIn": op(204, "Revoke a sign-in"),
  "GET /v1/me/api-keys": read("List the caller's API keys"),
  "POST /v1/me/api-keys": op(201, "Make an API key", accounts.ApiKeyBody),
  "DELETE /v1/me/api-keys/:apiKey": op(204, "Revoke an API key"),
  "GET /v1/me/github": read("The connected GitHub user"),
  "POST /v1/me/github": op(200, "Begin connecting GitHub by OAuth", accounts.GitHubTripBody),
  "PUT /v1/me/github": op(204, "Connect GitHub by a token", accounts.GitHubTokenBody),
  "DELETE /v1/me/github": op(204, "Forget the GitHub token"),
  "GET /v1/me/lakebed-token": read("Whose Lakebed token is in use"),
  "PUT /v1/me/lakebed-token": op(204, "Set the caller's Lakebed token", LakebedTokenBody),
  "DELETE /v1/me/lakebed-token": op(204, "Forget the Lakebed token"),

  "GET /v1/models": read("The models on offer"),
  "GET /v1/doctor": read("Check the builder", { reply: DoctorReport }),
  "GET /v1/starters": read("List the starters"),
  "GET /v1/github/repos": read("A page of the caller's repositories", { query: git.RepoQuery }),
  "GET /v1/projects": read("List the caller's projects"),
  "POST /v1/projects": op(201, "Make a project from a starter or a repository", api.CreateProjectBody),
  "POST /v1/imports": op(201, "Make a project from a zip", "application/zip", { query: api.ImportQuery }),
  "POST /v1/join": op(200, "Accept an invitation", accounts.JoinBody),
  ...Object.fromEntries(
    Object.entries(OF_A_PROJECT).map(([route, what]) => [route.replace(" ", " /v1/projects/:id"), what]),
  ),
};
