import { useSignal } from "@preact/signals";
import type { AccountsSetup, AppUser, Invitation, IssuedCode } from "../../protocol/users.ts";
import { Checkbox } from "../components/checkbox.tsx";
import { Copyable } from "../components/copyable.tsx";
import { Field } from "../components/field.tsx";
import { FormDialog } from "../components/form-dialog.tsx";
import { Notice } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { withoutField } from "../lib/refusal.ts";
import { type Task, useTask } from "../lib/task.ts";
import { RolePicker, useRoleChoice } from "./role-picker.tsx";
import type { UsersStore } from "./use-users.ts";

export type Opened = { kind: "invite"; user?: AppUser } | { kind: "roles" | "reset" | "delete"; user: AppUser };

interface Props {
  users: UsersStore;
  setup: AccountsSetup | null;
  onClose(): void;
}

const problemOf = ({ error }: Task) => error.value && withoutField(error.value);

const ToPassOn = ({ text, issued }: { text: string; issued?: IssuedCode }) => (
  <>
    <p class="muted">{text}</p>
    {issued && (
      <>
        {issued.url && <Copyable text={issued.url} label="Copy the link" />}
        <p class="muted">Or they can type this code into the app's sign-in form:</p>
        <Copyable text={issued.code} label="Copy the code" />
        <small>{`It works once, until ${formatTime(issued.expiresAt)}, and is shown only now.`}</small>
      </>
    )}
  </>
);

function afterInviting({ user, issued, isMailed }: Invitation, { app }: UsersStore): string {
  const { email, state } = user;
  if (state !== "invited")
    return `${email} has an account already${state === "blocked" ? ", which is blocked" : ""}. It now has the roles that you chose.`;
  const mailed =
    app === "live"
      ? `An invitation is on its way to ${email}.`
      : "Preview sends no mail: the invitation is in the Mail tab.";
  if (issued)
    return isMailed
      ? `${mailed} You can also pass this link on yourself.`
      : `No mail was sent, so pass this link on to ${email}. With it they choose a password.`;
  return `${isMailed ? mailed : "No mail was sent, so give them the app's address."} They get the roles when they sign in with Google as ${email}.`;
}

function Invite({ users, setup, user, onClose }: Props & { user?: AppUser }) {
  const email = useSignal(user?.email ?? "");
  const roles = useRoleChoice(setup?.roles ?? [], []);
  const made = useSignal<Invitation>();
  const task = useTask();
  async function run() {
    const body = { email: email.value.trim(), roles: roles.chosen() };
    made.value = await users.changing(api("POST /v1/projects/{id}/apps/{app}/users", { ...users.where, body }));
  }
  const outcome = made.value && <ToPassOn text={afterInviting(made.value, users)} issued={made.value.issued} />;
  const title = outcome ? "Invitation" : user ? `Invite ${user.email} again?` : "Invite someone";
  return (
    <FormDialog
      title={title}
      action="Invite"
      outcome={outcome}
      task={task}
      problem={problemOf(task)}
      run={run}
      onClose={onClose}
    >
      {user ? (
        <p class="muted">They get a new invitation, and the earlier one stops working.</p>
      ) : (
        <>
          <Field label="Email address" required autofocus value={email} />
          <RolePicker choice={roles} />
        </>
      )}
    </FormDialog>
  );
}

function Roles({ users, setup, user, onClose }: Props & { user: AppUser }) {
  const roles = useRoleChoice(setup?.roles ?? [], user.roles);
  const task = useTask();
  async function run() {
    const chosen = roles.chosen();
    const body = {
      giveRoles: chosen.filter((role) => !user.roles.includes(role)),
      takeRoles: user.roles.filter((role) => !chosen.includes(role)),
    };
    await users.changing(
      api("PATCH /v1/projects/{id}/apps/{app}/users/{user}", { ...users.where, user: user.id, body }),
    );
    onClose();
  }
  const title = `Roles of ${user.name}`;
  return (
    <FormDialog title={title} action="Save" task={task} problem={problemOf(task)} run={run} onClose={onClose}>
      {!user.isVerified && !user.cameByInvitation && user.state !== "invited" && (
        <Notice tone="warning">
          {`Anyone could have signed up as ${user.email}. If you are not sure that this is the right person, invite that address and give them the link.`}
        </Notice>
      )}
      <RolePicker choice={roles} />
    </FormDialog>
  );
}

function Reset({ users, user, onClose }: Props & { user: AppUser }) {
  const issued = useSignal<IssuedCode>();
  const task = useTask();
  async function run() {
    issued.value = await api("POST /v1/projects/{id}/apps/{app}/users/{user}/reset", { ...users.where, user: user.id });
  }
  const text = `Pass this link on to ${user.name}. With it they choose a new password, which signs the account out everywhere else.`;
  const outcome = issued.value && <ToPassOn text={text} issued={issued.value} />;
  const title = outcome ? "Reset link" : `Reset the password of ${user.name}?`;
  return (
    <FormDialog
      title={title}
      action="Make a link"
      outcome={outcome}
      task={task}
      problem={problemOf(task)}
      run={run}
      onClose={onClose}
    >
      <p class="muted">
        You get a link to pass on. Whoever has it can take this account, so be sure of who is asking. The present
        password works until the link is used.
      </p>
    </FormDialog>
  );
}

function rowsAfterDeleting(user: AppUser, setup: AccountsSetup | null): string {
  if (user.state === "invited") return "Their invitation stops working.";
  const rows = setup?.deletesRows
    ? "The app then clears up their rows, by its own rule for a deleted account."
    : "Their rows stay, and belong to nobody: you can delete those in Data.";
  return `They are signed out, and the account cannot be brought back. ${rows} Any subscription of theirs ends with its period. They can sign up anew.`;
}

function Delete({ users, setup, user, onClose }: Props & { user: AppUser }) {
  const keepsRows = useSignal(false);
  const task = useTask();
  async function run() {
    const query = { keepRows: keepsRows.value ? ("true" as const) : undefined };
    await users.changing(
      api("DELETE /v1/projects/{id}/apps/{app}/users/{user}", { ...users.where, user: user.id, query }),
    );
    onClose();
  }
  const title = `Delete ${user.name}?`;
  return (
    <FormDialog title={title} action="Delete" danger task={task} problem={problemOf(task)} run={run} onClose={onClose}>
      <p class="muted">{rowsAfterDeleting(user, setup)}</p>
      {setup?.deletesRows && user.state !== "invited" && <Checkbox label="Keep their rows" value={keepsRows} />}
    </FormDialog>
  );
}

const DIALOGS = { roles: Roles, reset: Reset, delete: Delete };

export function UserDialog({ opened, ...props }: Props & { opened: Opened }) {
  if (opened.kind === "invite") return <Invite {...props} user={opened.user} />;
  const Shown = DIALOGS[opened.kind];
  return <Shown {...props} user={opened.user} />;
}
