import { Hono, type MiddlewareHandler } from "hono";
import { ApiError, messageOf } from "../protocol/errors.ts";
import { readSettings } from "../protocol/settings.ts";
import { activity } from "./activity.ts";
import { aiConnection } from "./ai.ts";
import { appRuns } from "./app-runs.ts";
import { auth, refuseOtherSites, requireSignIn } from "./auth.ts";
import { chats } from "./chats.ts";
import { commands } from "./commands.ts";
import { appData } from "./data.ts";
import { doctor } from "./doctor.ts";
import type { InProject, SignedIn } from "./env.ts";
import { files } from "./files.ts";
import { git } from "./git.ts";
import { live, secrets } from "./hosting.ts";
import { appJobs } from "./jobs.ts";
import { liveData } from "./live-data.ts";
import { appMail } from "./mail.ts";
import { me } from "./me.ts";
import { members } from "./members.ts";
import { payments } from "./payments.ts";
import { project, requireMember } from "./project.ts";
import { projects } from "./projects.ts";
import { mount } from "./route.ts";
import { setup } from "./setup.ts";
import { appUsers } from "./users.ts";
import { versions } from "./versions.ts";

export const ROUTES = [
  ...[doctor, auth, appRuns, me, projects],
  ...[
    project,
    commands,
    files,
    chats,
    versions,
    appData,
    appJobs,
    appUsers,
    payments,
    secrets,
    live,
    liveData,
    activity,
    git,
    members,
  ],
  appMail,
  setup,
  aiConnection,
].flat();

const withSettingsAndHeaders: MiddlewareHandler<SignedIn> = async (c, next) => {
  try {
    c.set("settings", readSettings(c.env));
  } catch (error) {
    throw new ApiError("internal", messageOf(error));
  }
  await next();
  if (c.res.status === 101) return;
  // Any reply may hold a user's bytes, so none may act as a page of this origin. One that the page frames has its own sandbox.
  if (!c.res.headers.get("content-security-policy")?.startsWith("sandbox "))
    c.header("content-security-policy", "sandbox; default-src 'none'; frame-ancestors 'none'");
  c.header("x-content-type-options", "nosniff");
  c.header("cache-control", "no-store");
};

/** A middleware stands before all that is mounted after it, and before paths that have no route. */
export const api = new Hono<InProject>();
api.use("/v1/*", withSettingsAndHeaders, refuseOtherSites);
mount(
  api,
  ROUTES.filter(({ isPublic }) => isPublic),
);
api.use("/v1/*", requireSignIn);
api.use("/v1/projects/:id/*", requireMember);
mount(
  api,
  ROUTES.filter(({ isPublic }) => !isPublic),
);
