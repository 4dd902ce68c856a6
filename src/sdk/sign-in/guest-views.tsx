// What someone who is not signed in can do.
import { signInWithGoogle } from "lakebed/client";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { CodeField, EmailField, Field, KnownEmail, NameField, PasswordField, VERBATIM } from "./fields.tsx";
import { useFlow } from "./flow.ts";
import { answerOf, Button, CodeSent, Form, Go, Title, WaysOut } from "./parts.tsx";

const PASSWORD_SET = "Your password is set.";

function OtherWays({ withCode = false }): VNode | null {
  const { methods, send, run } = useFlow();
  const offersCode = withCode && methods.email && methods.codes;
  function sendCode({ currentTarget }: { currentTarget: HTMLElement }): void {
    const field = currentTarget.closest(".sign-in")?.querySelector<HTMLInputElement>("input[name=email]");
    if (field?.reportValidity()) send({ action: "sendCode", email: field.value, purpose: "signIn" });
  }
  if (!offersCode && !methods.google) return null;
  return (
    <div class="si-stack">
      {methods.email && <p class="si-or si-hint">or</p>}
      {offersCode && <Button onClick={sendCode}>Email me a code</Button>}
      {methods.google && <Button onClick={() => run(signInWithGoogle)}>Continue with Google</Button>}
    </div>
  );
}

const WithoutEmail = (): VNode => (
  <>
    <Title>Sign in</Title>
    {useFlow().methods.google ? <OtherWays /> : <p>Signing in is not set up for this app.</p>}
  </>
);

export function SignInView(): VNode {
  const { methods, send } = useFlow();
  if (!methods.email) return <WithoutEmail />;
  return (
    <>
      <Title>Sign in</Title>
      <Form submit="Sign in" onSubmit={({ email, password }) => send({ action: "signIn", email, password })}>
        <EmailField />
        <PasswordField />
      </Form>
      <div class="si-row">
        <Go to="signUp">Create an account</Go>
        <Go to={methods.codes ? "forgot" : "redeem"}>Forgot your password?</Go>
      </div>
      <OtherWays withCode />
    </>
  );
}

export function SignUpView(): VNode {
  const { methods, send } = useFlow();
  if (!methods.email) return <WithoutEmail />;
  return (
    <>
      <Title>Create an account</Title>
      <Form
        submit="Sign up"
        onSubmit={({ name, email, "new-password": password }) =>
          send({ action: "signUp", email, password, name: name.trim() || undefined })
        }
      >
        <NameField />
        <EmailField />
        <PasswordField isNew />
      </Form>
      <div class="si-row">
        <Go to="signIn">I have an account</Go>
        <Go to="redeem">I have an invitation</Go>
      </div>
      <OtherWays />
    </>
  );
}

export function ForgotView(): VNode {
  const { send } = useFlow();
  return (
    <>
      <Title>Reset your password</Title>
      <Form
        submit="Email me a code"
        onSubmit={({ email }) => send({ action: "sendCode", email, purpose: "reset" }, { view: "reset" })}
      >
        <EmailField />
      </Form>
      <div class="si-row">
        <Go to="signIn">Back</Go>
        <Go to="redeem">I have a code from the owner</Go>
      </div>
    </>
  );
}

/** It also verifies the address of someone who is signed in. */
export function CodeView(): VNode {
  const { step, problem, send } = useFlow();
  const notice = step.userId ? "Your email is verified." : undefined;
  const entered = useRef({ code: "" });
  const enter = (earlier?: "take" | "leave") =>
    send({ action: "enterCode", ...answerOf(step, entered.current), earlier }, { notice });
  return (
    <>
      <Title>Check your email</Title>
      <CodeSent />
      <Form
        submit="Continue"
        onSubmit={(typed) => {
          entered.current = typed;
          enter();
        }}
      >
        <CodeField />
      </Form>
      {problem?.field === "earlier" && (
        <div class="si-stack">
          <p class="si-note" role="alert">
            {problem.message}
          </p>
          <Button onClick={() => enter("take")}>Use my earlier account</Button>
          <Button onClick={() => enter("leave")}>Start a new account</Button>
        </div>
      )}
      <WaysOut />
    </>
  );
}

export function ResetView(): VNode {
  const { step, send } = useFlow();
  return (
    <>
      <Title>Reset your password</Title>
      <CodeSent />
      <Form
        submit="Set password"
        onSubmit={(typed) =>
          send({ action: "reset", ...answerOf(step, typed), password: typed["new-password"] }, { notice: PASSWORD_SET })
        }
      >
        <KnownEmail />
        <CodeField />
        <PasswordField isNew label="New password" />
      </Form>
      <WaysOut />
    </>
  );
}

export function RedeemView(): VNode {
  const { link, send } = useFlow();
  return (
    <>
      <Title>Choose a password</Title>
      {!link && <p>This takes a code from the app's owner, for an invitation or a reset. Ask them if you have none.</p>}
      <Form
        submit="Set password"
        onSubmit={({ code, name, "new-password": password }) => {
          // The whole link may have been pasted.
          const bare = code.replace(/.*=/, "").trim();
          send({ action: "redeem", code: bare, password, name: name.trim() || undefined }, { notice: PASSWORD_SET });
        }}
      >
        <Field label="Code" name="code" input={{ autocomplete: "off", defaultValue: link?.code, ...VERBATIM }} />
        <NameField />
        <PasswordField isNew label="New password" />
      </Form>
      <WaysOut />
    </>
  );
}
