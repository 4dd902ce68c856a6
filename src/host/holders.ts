import type { Accounts } from "../protocol/objects.ts";

/** Asks the builder whether a sign-in or key, as `holderOf` names it, still lets its user in. */
export async function isValidHolder(accounts: Accounts, holder: string): Promise<boolean> {
  const [accountId = "", credential] = holder.split("/");
  return !credential || accounts.getByName(accountId).holds(credential);
}
