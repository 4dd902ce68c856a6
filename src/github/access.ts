import type { Settings } from "../protocol/settings.ts";

/** How far ALLOWED_GITHUB_USERS lets a login in: by name, through `*` alone, or not at all. */
export function admissionOf(login: string, { ALLOWED_GITHUB_USERS: allowed }: Settings): "named" | "anyone" | null {
  if (allowed.includes(login.toLowerCase())) return "named";
  return allowed.includes("*") ? "anyone" : null;
}
