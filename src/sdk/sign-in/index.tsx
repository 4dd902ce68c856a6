// `lakebed/internal/sign-in`. It stands in the place of a client's first import, so it loads compat too.
import "preact/compat";
import { __provideSignIn, type SignInProps } from "capsule/client";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { AccountView, DeleteView, PasswordView } from "./account-views.tsx";
import { FlowContext, useNewFlow } from "./flow.ts";
import { CodeView, ForgotView, RedeemView, ResetView, SignInView, SignUpView } from "./guest-views.tsx";
import { followLinks, type Link } from "./link.tsx";
import type { View } from "./step.ts";
import { STYLES } from "./styles.ts";

const VIEWS: Record<View, () => VNode> = {
  signIn: SignInView,
  signUp: SignUpView,
  forgot: ForgotView,
  code: CodeView,
  reset: ResetView,
  redeem: RedeemView,
  account: AccountView,
  password: PasswordView,
  delete: DeleteView,
};

function SignInForm({ start = "signIn", link, ...props }: SignInProps & { link?: Link }): VNode {
  const root = useRef<HTMLDivElement>(null);
  const flow = useNewFlow(root, start, link);
  const { step, problem, notice } = flow;
  const Shown = VIEWS[step.view] ?? SignInView;
  return (
    <div ref={root} class={["sign-in", props.class ?? props.className].join(" ").trim()}>
      <style>{STYLES}</style>
      <FlowContext.Provider value={flow}>
        <Shown key={step.challenge} />
      </FlowContext.Provider>
      {/* Both are there before they say anything, or a screen reader might not tell it. */}
      <p role="alert" class="si-live si-error">
        {problem?.field ? undefined : problem?.message}
      </p>
      <p role="status" class="si-live si-note">
        {notice}
      </p>
    </div>
  );
}

__provideSignIn(SignInForm);
followLinks((link) => <SignInForm link={link} />);
