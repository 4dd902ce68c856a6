import { useSignal } from "@preact/signals";
import { UserRoundKey } from "lucide-preact";
import { PASSWORD_LENGTH } from "../../protocol/sign-in.ts";
import type { AccountsSetup, AppUser } from "../../protocol/users.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { FormDialog } from "../components/form-dialog.tsx";
import { api } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { useTask } from "../lib/task.ts";
import type { UsersStore } from "./use-users.ts";

interface Props {
  users: UsersStore;
  setup: AccountsSetup;
  owner: AppUser | undefined;
}

const anyOf = (ways: (string | false)[]) =>
  new Intl.ListFormat("en", { type: "disjunction" }).format(ways.flatMap((way) => way || []));

/** The ways in which someone can show that an address is theirs. */
const proofsOf = ({ hasPasswords, canMail, hasGoogle }: AccountsSetup) => [
  hasPasswords && canMail && "an emailed code",
  hasGoogle && "Google",
];

function OwnerDialog({ users, setup, owner, onClose }: Props & { onClose(): void }) {
  const email = useSignal(owner?.email ?? "");
  const password = useSignal("");
  const task = useTask();
  const causes = causesIn(task.error.value, "email", "password");
  const proofs = anyOf(proofsOf(setup));
  const keepsPassword = owner?.hasPassword && email.value.trim().toLowerCase() === owner.email;
  const without = keepsPassword
    ? "Leave it empty to keep the one that you have."
    : proofs && `You can leave it empty, and sign in with ${proofs}.`;
  async function run() {
    const body = { email: email.value.trim(), password: password.value || undefined };
    await users.changing(api("PUT /v1/projects/{id}/live/owner", { id: users.where.id, body }));
    onClose();
  }
  return (
    <FormDialog title="Your sign-in" action="Save" task={task} problem={causes.other} run={run} onClose={onClose}>
      <p class="muted">
        Sign in to the live app with this, on any device, and you are its owner.
        {owner && " A change signs the owner out everywhere."}
      </p>
      <Field
        label="Your email address"
        required
        autofocus
        autocomplete="email"
        value={email}
        problem={causes.email}
        hint="Check the spelling: whoever can prove that this address is theirs becomes the owner."
      />
      {setup.hasPasswords && (
        <Field
          label="Password"
          type="password"
          autocomplete="new-password"
          required={!without}
          value={password}
          problem={causes.password}
          hint={`At least ${PASSWORD_LENGTH.min} characters. ${without}`}
        />
      )}
    </FormDialog>
  );
}

/** How the project's owner gets into the live app without the builder. */
export function OwnerSignIn(props: Props) {
  const { users, setup, owner } = props;
  const isOpen = useSignal(false);
  const show = (isShown: boolean) => () => {
    isOpen.value = isShown;
  };
  const revoke = () =>
    ask({
      title: "Remove your sign-in?",
      text: "The owner is signed out everywhere, and this address no longer leads to the owner's account. Your rows stay, and “Open as owner” in Publish still works.",
      action: "Remove",
      danger: true,
      run: () => users.changing(api("DELETE /v1/projects/{id}/live/owner", { id: users.where.id })),
    });
  const ways = anyOf([Boolean(owner?.hasPassword && setup.hasPasswords) && "your password", ...proofsOf(setup)]);
  return (
    <section class="owner-sign-in" aria-label="Your sign-in">
      <UserRoundKey />
      <p>
        {!owner
          ? "Run the app from your phone or any other device, without the builder."
          : ways
            ? `You sign in to the app as ${owner.email}, with ${ways}.`
            : `Your address is ${owner.email}, but there is no way to sign in with it at present.`}
      </p>
      <div class="row end">
        {owner && (
          <Button variant="quiet" label="Remove your sign-in" onClick={revoke}>
            Remove
          </Button>
        )}
        <Button label={owner && "Change your sign-in"} onClick={show(true)}>
          {owner ? "Change" : "Set up your sign-in"}
        </Button>
      </div>
      {isOpen.value && <OwnerDialog {...props} onClose={show(false)} />}
    </section>
  );
}
