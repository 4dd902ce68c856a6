import { MAX_ROLES, ROLE_NAME, ROLE_NAME_RULE } from "./roles.ts";

/** Why a test user cannot have these roles. */
export function testRolesFlaw(roles: unknown): string | undefined {
  if (!Array.isArray(roles)) return 'Roles are a list, as in { roles: ["staff"] }';
  if (roles.length > MAX_ROLES.ofUser) return `A user has at most ${MAX_ROLES.ofUser} roles`;
  return roles.every((role) => typeof role === "string" && ROLE_NAME.test(role)) ? undefined : ROLE_NAME_RULE;
}
