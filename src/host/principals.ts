import type { Accounts } from "../protocol/objects.ts";

/** Asks the builder whether a sign-in or key, as `principalOf` names it, still lets its user in. */
export async function isValidPrincipal(accounts: Accounts, principal: string): Promise<boolean> {
  const [accountId = "", credential] = principal.split("/");
  return !credential || accounts.getByName(accountId).isValid(credential);
}
