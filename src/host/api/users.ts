import type { OwnersCode } from "../../auth/codes.ts";
import { LONG_CODE_MS } from "../../auth/codes.ts";
import { clock } from "../../lib/clock.ts";
import { APP_OWNER } from "../../protocol/app.ts";
import { ApiError, isApiError } from "../../protocol/errors.ts";
import { hasGoogle } from "../../protocol/settings.ts";
import type { AccountsSetup, AppUser, IssuedCode, UsersApi } from "../../protocol/users.ts";
import type { HostedApp } from "../hosted-app.ts";
import { countUsers, findUser, listUsers } from "../user-list.ts";
import type { Methods } from "./methods.ts";

async function setupOf(app: HostedApp): Promise<AccountsSetup | null> {
  if (!app.build) return null;
  const { dialect, manifest } = app.capsule.app;
  return {
    keepsUsers: dialect === "capsule",
    hasPasswords: manifest.auth?.email ?? false,
    hasGoogle: app.isLive && hasGoogle(app.settings),
    canMail: await app.mail.canDeliver(),
    roles: manifest.auth?.roles ?? [],
    deletesRows: manifest.auth?.onAccountDelete ?? false,
  };
}

function requireAccounts(app: HostedApp): void {
  if (app.capsule.app.dialect !== "capsule")
    throw new ApiError("refused", 'A lakebed/* app keeps no list of users. Import from "capsule/server" to have one');
}

async function requireUser(app: HostedApp, id: string): Promise<AppUser> {
  const user = await findUser(app, id);
  if (!user) throw new ApiError("not_found", "There is no such account");
  return user;
}

const shown = ({ appUrl }: HostedApp, { code, expiresAt }: OwnersCode): IssuedCode => ({
  code,
  url: appUrl && `${appUrl}#sign-in-code=${code}`,
  expiresAt: new Date(expiresAt).toISOString(),
});

function invitationText(name: string, appUrl: string, issued: IssuedCode | undefined): string {
  const steps = issued
    ? [
        `Open this link to choose your password:\n${issued.url}`,
        `Or choose "I have an invitation" at ${appUrl} and enter this code:\n${issued.code}`,
        `It works once, until ${issued.expiresAt.slice(0, 10)}.`,
      ]
    : [`Sign in there with the Google account of this address:\n${appUrl}`];
  return [`You are invited to ${name}.`, ...steps, "If you did not expect this, you need do nothing."].join("\n\n");
}

/** Says whether it did. If not, the invitation still stands, and can be passed on. */
async function mailInvitation(app: HostedApp, to: string, issued: IssuedCode | undefined): Promise<boolean> {
  const { appUrl, build, mail, sql } = app;
  if (!appUrl || !build || !(await mail.canDeliver())) return false;
  const name = build.manifest.name.replace(/\s+/g, " ");
  const message = {
    to,
    label: "Invitation",
    subject: `You are invited to ${name}`,
    text: invitationText(name, appUrl, issued),
    expiresAt: issued ? Date.parse(issued.expiresAt) : clock.now() + LONG_CODE_MS.invitation,
  };
  try {
    await sql.transaction((transaction) => mail.send(transaction, message));
    return true;
  } catch (error) {
    if (isApiError(error)) return false;
    throw error;
  }
}

export const usersApi: Methods<UsersApi> = {
  async users(app, query) {
    const owner = await findUser(app, APP_OWNER.userId);
    const [total, setup] = [await countUsers(app), await setupOf(app)];
    return { ...(await listUsers(app, query)), total, owner: owner?.email ? owner : undefined, setup };
  },
  async inviteUser(app, { email, roles }) {
    requireAccounts(app);
    const { userId, code, expiresAt } = await app.accounts.admin.invite(email, roles);
    const user = await requireUser(app, userId);
    const issued = code && expiresAt ? shown(app, { code, expiresAt }) : undefined;
    const isMailed = user.state === "invited" && (await mailInvitation(app, user.email ?? email, issued));
    return { user, issued, isMailed };
  },
  async changeUser(app, id, { giveRoles, takeRoles, isBlocked }) {
    const { admin } = app.accounts;
    if (giveRoles.length + takeRoles.length > 0) await admin.changeRoles(id, giveRoles, takeRoles);
    if (isBlocked !== undefined) await admin.setBlocked(id, isBlocked);
    return requireUser(app, id);
  },
  resetUser: async (app, id) => shown(app, await app.accounts.admin.issueReset(id)),
  signOutUser: ({ accounts }, id) => accounts.admin.signOutEverywhere(id),
  deleteUser: ({ accounts }, id, keepRows) => accounts.admin.remove(id, { skipHook: keepRows }),
  async setOwnerSignIn(app, { email, password }) {
    requireAccounts(app);
    await app.accounts.admin.setOwnerSignIn(email, password);
    return requireUser(app, APP_OWNER.userId);
  },
  revokeOwnerSignIn: ({ accounts }) => accounts.admin.revokeOwnerSignIn(),
};
