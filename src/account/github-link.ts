import pLimit from "p-limit";
import { type Grant, renewGrant } from "../github/oauth.ts";
import type { GitHubUser } from "../github/rest.ts";
import { clock } from "../lib/clock.ts";
import { isApiError } from "../protocol/errors.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";

/** A token this close to its end is renewed, so that it lasts through a push. */
const RENEW_AHEAD_MS = 5 * 60_000;

const storedUser = storedValue<GitHubUser>("github_profile");
const storedGrant = storedValue<Grant>("github_grant");

/** An account's GitHub user and token. The token is lent to a call and never returned. */
export class GitHubLink {
  readonly #sql: Sql;
  readonly #settings: Settings;
  readonly #inOrder = pLimit(1);

  constructor(sql: Sql, settings: Settings) {
    this.#sql = sql;
    this.#settings = settings;
  }

  /** It outlasts the token. */
  user(): Promise<GitHubUser | undefined> {
    return storedUser.get(this.#sql);
  }

  async isConnected(): Promise<boolean> {
    return (await storedGrant.get(this.#sql)) !== undefined;
  }

  connect(user: GitHubUser, grant: Grant): Promise<void> {
    return this.#inOrder(() =>
      this.#sql.transaction(async (transaction) => {
        await storedUser.set(transaction, user);
        await storedGrant.set(transaction, grant);
      }),
    );
  }

  disconnect(): Promise<void> {
    return this.#inOrder(() => storedGrant.delete(this.#sql));
  }

  /** Calls `work` with the token, if there is one, and once more with a new one if GitHub refuses that. */
  async withToken<T>(work: (token: string | undefined) => Promise<T>): Promise<T> {
    const token = await this.#token();
    try {
      return await work(token);
    } catch (error) {
      const renewed = token && isApiError(error) && error.code === "github_required" && (await this.#token(token));
      if (!renewed || renewed === token) throw error;
      return work(renewed);
    }
  }

  #token(refused?: string): Promise<string | undefined> {
    return this.#inOrder(async () => {
      const grant = await storedGrant.get(this.#sql);
      const isSpent = grant?.token === refused || (grant?.expiresAt ?? Infinity) < clock.now() + RENEW_AHEAD_MS;
      if (!grant?.refreshToken || !isSpent) return grant?.token;
      try {
        const renewed = await renewGrant(this.#settings, grant.refreshToken);
        await storedGrant.set(this.#sql, renewed);
        return renewed.token;
      } catch (error) {
        if (!isApiError(error) || error.code !== "github_required") throw error;
        await storedGrant.delete(this.#sql);
        return undefined;
      }
    });
  }
}
