import { Ban, KeyRound, LogOut, Send, Tags, Trash2, Undo2 } from "lucide-preact";
import type { AccountsSetup, AppUser } from "../../protocol/users.ts";
import { ask } from "../components/ask.tsx";
import { Menu, type MenuItem } from "../components/menu.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import type { UsersStore } from "./use-users.ts";
import type { Opened } from "./user-dialogs.tsx";

interface RowProps {
  users: UsersStore;
  setup: AccountsSetup | null;
  user: AppUser;
  open(what: Opened): void;
}

const day = new Intl.DateTimeFormat([], { dateStyle: "medium" });

function actionsOf({ users, setup, user, open }: RowProps): MenuItem[] {
  const where = { ...users.where, user: user.id };
  const { name, state, isOwner } = user;
  const isBlocked = state === "blocked";
  const block = () =>
    ask({
      title: `${isBlocked ? "Unblock" : "Block"} ${name}?`,
      text: isBlocked
        ? "They can sign in again."
        : "They are signed out at once, and cannot sign in to this account until you unblock it. Their rows stay.",
      action: isBlocked ? "Unblock" : "Block",
      danger: !isBlocked,
      run: () =>
        users.changing(
          api("PATCH /v1/projects/{id}/apps/{app}/users/{user}", { ...where, body: { isBlocked: !isBlocked } }),
        ),
    });
  const signOut = () =>
    ask({
      title: `Sign ${name} out everywhere?`,
      text: "Every browser that is signed in to this account becomes a guest. They can sign in again.",
      action: "Sign out",
      run: () => api("POST /v1/projects/{id}/apps/{app}/users/{user}/sign-out", where),
    });
  const dialog = (kind: Opened["kind"]) => () => open({ kind, user });
  const canReset = state === "active" && users.isTrusted && setup?.hasPasswords && user.email && !user.isTestUser;
  const items = [
    !isOwner && { icon: Tags, label: "Change roles", run: dialog("roles") },
    state === "invited" && { icon: Send, label: "Invite again", run: dialog("invite") },
    canReset && !isOwner && { icon: KeyRound, label: "Reset password", run: dialog("reset") },
    state === "active" && (users.isTrusted || !isOwner) && { icon: LogOut, label: "Sign out everywhere", run: signOut },
    !isOwner && { icon: isBlocked ? Undo2 : Ban, label: isBlocked ? "Unblock" : "Block", run: block },
    !isOwner && { icon: Trash2, label: "Delete", run: dialog("delete") },
  ];
  return items.flatMap((item) => item || []);
}

function waysOf({ state, email, isVerified, cameByInvitation, hasPassword, hasGoogle, isTestUser }: AppUser): string {
  if (isTestUser) return "Test user";
  const proof = email && state !== "invited" && (isVerified ? "Verified address" : "Unverified address");
  return [proof, cameByInvitation && "Came by invitation", hasPassword && "Password", hasGoogle && "Google"]
    .filter(Boolean)
    .join(" · ");
}

export function UserRow(props: RowProps) {
  const { name, email, roles, state, isOwner, joinedAt, seenAt } = props.user;
  const actions = actionsOf(props);
  const time = (label: string, iso: string) => (
    <small title={formatTime(iso)}>{`${label} ${day.format(new Date(iso))}`}</small>
  );
  return (
    <li>
      <div class="facts">
        <p>
          <strong>{name}</strong> <span class="muted">{email}</span>
        </p>
        <small>{waysOf(props.user)}</small>
      </div>
      <div class="badges">
        {state === "blocked" && <span class="badge danger">Blocked</span>}
        {state === "invited" && <span class="badge warning">Invited</span>}
        {(isOwner ? ["owner"] : roles).map((role) => (
          <span key={role} class="badge accent">
            {role}
          </span>
        ))}
      </div>
      <div class="facts times">
        {time(seenAt || isOwner ? "Joined" : "Invited", joinedAt)}
        {seenAt ? time("Last came", seenAt) : <small>Has not come yet</small>}
      </div>
      {actions.length > 0 && <Menu label={`Manage ${email ?? name}`} items={actions} />}
    </li>
  );
}
