import type { ComponentChildren, VNode } from "preact";
import { CODE_DIGITS, CODE_MINUTES } from "../../protocol/sign-in.ts";
import { platform } from "../client/platform.ts";
import { useFlow } from "./flow.ts";
import type { View } from "./step.ts";

/** A form's texts, by the names of its fields. */
export type Typed = Record<"name" | "email" | "password" | "new-password" | "code", string>;

export const Title = ({ children }: { children: string }): VNode => <h2 tabIndex={-1}>{children}</h2>;

interface FormProps {
  /** What its button says. */
  submit: string;
  isDangerous?: boolean;
  onSubmit(typed: Typed): void;
  children: ComponentChildren;
}

export function Form({ submit, isDangerous, onSubmit, children }: FormProps): VNode {
  const { isBusy } = useFlow();
  function send(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    // The form may stand inside one of the app's dialogs, whose own handlers have no business with it.
    event.stopPropagation();
    const fields = [...event.currentTarget.querySelectorAll("input")];
    onSubmit(Object.fromEntries(fields.map(({ name, value }) => [name, value])) as Typed);
  }
  return (
    // With GET, a page whose script has failed would put the password into its address.
    <form method="post" aria-busy={isBusy} onSubmit={send}>
      {children}
      {/* A disabled button would lose the focus. */}
      <button type="submit" class={isDangerous ? "si-danger" : undefined} aria-disabled={isBusy || undefined}>
        {isBusy ? "One moment…" : submit}
      </button>
    </form>
  );
}

interface ButtonProps {
  isLink?: boolean;
  onClick(event: Event & { currentTarget: HTMLElement }): void;
  children: string;
}

export const Button = ({ isLink, onClick, children }: ButtonProps): VNode => (
  <button
    type="button"
    class={isLink ? "si-link" : undefined}
    aria-disabled={useFlow().isBusy || undefined}
    onClick={onClick}
  >
    {children}
  </button>
);

export function Go({ to, children }: { to: View; children: string }): VNode {
  const { go } = useFlow();
  return (
    <Button isLink onClick={() => go(to)}>
      {children}
    </Button>
  );
}

export function CodeSent(): VNode {
  const { email } = useFlow().step;
  return (
    <>
      <p>
        We have sent a code to <b>{email}</b>. It has {CODE_DIGITS} digits, and works for {CODE_MINUTES} minutes.
      </p>
      {platform().isPreview && <p class="si-note">Preview sends no mail. Read the code in the builder, under Mail.</p>}
    </>
  );
}

/** The ways out of a step. After a reload, a sign-up's password has to be typed again. */
export function WaysOut(): VNode {
  const { step, send, go } = useFlow();
  const { request, view, challenge, userId } = step;
  const again = () => (request ? send(request, { view, notice: "A new code is on its way." }) : go("signUp"));
  return (
    <div class="si-row">
      <Go to={userId ? "account" : "signIn"}>Back</Go>
      {challenge && (
        <Button isLink onClick={again}>
          Send a new code
        </Button>
      )}
    </div>
  );
}

export const answerOf = ({ challenge = "" }: { challenge?: string }, { code }: Pick<Typed, "code">) => ({
  challenge,
  code: code.replace(/[\s-]/g, ""),
});
