// What someone who is signed in can do.
import { signOut } from "lakebed/client";
import type { VNode } from "preact";
import { OWNER_ROLE } from "../../protocol/roles.ts";
import type { Proof } from "../../protocol/sign-in.ts";
import { CodeField, KnownEmail, PasswordField } from "./fields.tsx";
import { useFlow } from "./flow.ts";
import { answerOf, Button, CodeSent, Form, Title, type Typed, WaysOut } from "./parts.tsx";
import type { Step } from "./step.ts";

export function AccountView(): VNode {
  const { auth, methods, hasAccount, hasPassword, go, send, run } = useFlow();
  const canMail = hasAccount && methods.codes && auth?.email !== undefined;
  const canProve = hasPassword || canMail;
  const open = (view: "password" | "delete") => () =>
    hasPassword ? go(view) : send({ action: "sendOwnCode", purpose: "confirm" }, { view });
  return (
    <>
      <Title>Your account</Title>
      <div>
        <p>
          Signed in as <b>{auth?.displayName}</b>
        </p>
        {auth?.email !== auth?.displayName && <p class="si-hint">{auth?.email}</p>}
      </div>
      {canMail && !auth.emailVerified && (
        <div class="si-note si-row">
          Your email is not verified yet.
          <Button isLink onClick={() => send({ action: "sendOwnCode", purpose: "verify" })}>
            Verify it
          </Button>
        </div>
      )}
      <Button onClick={() => run(signOut)}>Sign out</Button>
      {hasAccount && (
        <div class="si-list">
          {canProve && methods.email && (
            <Button isLink onClick={open("password")}>
              {hasPassword ? "Change password" : "Set a password"}
            </Button>
          )}
          <Button
            isLink
            onClick={() => send({ action: "signOutEverywhere" }, { notice: "You are signed out everywhere." })}
          >
            Sign out everywhere
          </Button>
          {canProve && !auth?.roles?.includes(OWNER_ROLE) && (
            <Button isLink onClick={open("delete")}>
              Delete account
            </Button>
          )}
        </div>
      )}
    </>
  );
}

const proofOf = (step: Step, typed: Typed): Proof =>
  step.challenge ? answerOf(step, typed) : { password: typed.password };

const ProofField = (): VNode => (
  <>
    <KnownEmail />
    {useFlow().step.challenge ? <CodeField /> : <PasswordField label="Current password" />}
  </>
);

export function PasswordView(): VNode {
  const { step, hasPassword, send } = useFlow();
  const notice = "Your password is set, and your other devices are signed out.";
  return (
    <>
      <Title>{hasPassword ? "Change password" : "Set a password"}</Title>
      {step.challenge && <CodeSent />}
      <Form
        submit="Set password"
        onSubmit={(typed) =>
          send({ action: "changePassword", proof: proofOf(step, typed), password: typed["new-password"] }, { notice })
        }
      >
        <ProofField />
        <PasswordField isNew label="New password" />
      </Form>
      <WaysOut />
    </>
  );
}

export function DeleteView(): VNode {
  const { step, send } = useFlow();
  const notice = "Your account is deleted.";
  return (
    <>
      <Title>Delete account</Title>
      <p>This cannot be undone. What you have added to the app may stay: ask its owner to remove that.</p>
      {step.challenge && <CodeSent />}
      <Form
        isDangerous
        submit="Delete my account"
        onSubmit={(typed) => send({ action: "deleteAccount", proof: proofOf(step, typed) }, { notice })}
      >
        <ProofField />
      </Form>
      <WaysOut />
    </>
  );
}
