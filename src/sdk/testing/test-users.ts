import { testUser } from "../../protocol/app.ts";
import { testRolesFlaw } from "../../protocol/test-roles.ts";

export interface TestUserOptions {
  /** What `ctx.auth.roles` and `useAuth().roles` hold for the user that this call gives. */
  roles?: string[];
  /** `false` is someone who has signed up with the address, and never shown that it is theirs. */
  emailVerified?: boolean;
  /** By default it is made from the name, as in ann@example.test. */
  email?: string;
}

export function testUserWith(name: string, { roles, ...profile }: TestUserOptions = {}) {
  const flaw = roles && testRolesFlaw(roles);
  if (flaw) throw new TypeError(flaw);
  const user = testUser(name, roles);
  return { ...user, email: profile.email ?? user.email, emailVerified: profile.emailVerified ?? true };
}
