import { type AuthState, useAuth as useReleasedAuth } from "lakebed/client";
import { type ComponentType, h, type VNode } from "preact";

const NO_ROLES: string[] = [];

/** The visitor. It follows a sign-in, a sign-out, a block and a change of roles, wherever those happen. */
export function useAuth(): AuthState {
  const auth = useReleasedAuth();
  // A page that the server renders has no session.
  return { ...auth, roles: auth.roles ?? NO_ROLES };
}

export interface SignInProps {
  class?: string;
  className?: string;
  /** The form that a guest sees first. */
  start?: "signIn" | "signUp";
}

let form: ComponentType<SignInProps> | undefined;

/** The form's code is a module apart, which the compiler adds to a client that imports `SignIn`. */
export function __provideSignIn(given: ComponentType<SignInProps>): void {
  form = given;
}

/** Signs a guest up or in. Someone who is signed in sees their account, with ways to change it and to sign out. */
export function SignIn(props: SignInProps): VNode<SignInProps> {
  if (!form) throw new Error('Import it by name: import { SignIn } from "capsule/client"');
  return h(form, props);
}
