import { createHmac, type ScryptOptions, scrypt } from "node:crypto";
import { promisify } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import { clock } from "../lib/clock.ts";
import { MIB, withMemoryInTurn } from "../lib/memory.ts";
import { ApiError } from "../protocol/errors.ts";
import { PASSWORD_LENGTH } from "../protocol/sign-in.ts";
import { AccountRefusal } from "./refusal.ts";

/**
 * N, r and rounds. OWASP lists N = 2^14, r = 8, p = 5 as equal to N = 2^17, whose 128 MiB would fill the isolate. In workerd
 * that one call holds the thread for 150 ms, so its five passes are five calls, each salted with the result of the last.
 */
const COST = [2 ** 14, 8, 5];
const HASH_BYTES = 32;

/** After each round, for the isolate's other objects. A queue of hashes leaves them half of the thread. */
const REST_MS = { alone: 5, queued: 35 };
/** A class may sign up at one moment. The last places are for networks with none waiting, so a few cannot shut the rest out. */
const MAX_WAITING = { any: 50, first: 64 };

export interface PasswordHash {
  /** `scrypt-rounds:N:r:rounds:salt`, so that a hash outlasts a change of `COST`. */
  hashing: string;
  password: string;
}

const derive = promisify<string, string, number, ScryptOptions, Buffer>(scrypt);

/** One password has one form, whichever keyboard composed its accents. */
const normal = (password: string) => password.normalize("NFKC");

const lettersOf = (text: string) => text.toLowerCase().replace(/\P{L}/gu, "");

/** `context` is what a guesser would try first: the address, and the names of the app and its roles. */
export async function checkNewPassword(typed: string, context: string[]): Promise<void> {
  const password = normal(typed);
  const { min, max } = PASSWORD_LENGTH;
  const { length } = [...password];
  const refuse = (message: string) => new AccountRefusal("weak_password", message);
  if (length < min) throw refuse(`Choose a password of at least ${min} characters`);
  if (length > max) throw refuse(`Choose a password of at most ${max} characters`);
  const { isCommonPassword } = await import("./common-passwords.ts");
  if (isCommonPassword(password) || /^(.{1,3})\1+$/su.test(password))
    throw refuse("Many people use this password, so it is easy to guess. Choose another");
  const letters = lettersOf(password);
  if (letters.length >= 3 && context.some((word) => lettersOf(word) === letters))
    throw refuse("A password made from your address or this app's name is easy to guess. Choose another");
}

function compute(typed: string, hashing: string, restMs: () => number): Promise<PasswordHash> {
  const [, ...parts] = hashing.split(":");
  const [N = 0, r = 0, rounds = 0] = parts.map(Number);
  const bytes = 128 * N * r + MIB;
  return withMemoryInTurn("scrypt", bytes, async (lease) => {
    lease.resize(bytes);
    let result = parts[3] ?? "";
    for (let round = 0; round < rounds; round++) {
      result = (await derive(normal(typed), result, HASH_BYTES, { N, r, p: 1, maxmem: 2 * bytes })).toString("hex");
      await clock.wait(restMs());
    }
    return { hashing, password: result };
  });
}

/** Hashes one app's passwords. The isolate computes one at a time, for which its apps take turns, as do an app's networks. */
export class Hasher {
  readonly #secret: string;
  readonly #turn = pLimit(1);
  readonly #networks = new Map<string, { turn: LimitFunction; waiting: number }>();
  #waiting = 0;

  constructor(secret: string) {
    this.#secret = secret;
  }

  /** The salt comes from the app's secret and the address, so one hash tries every account that has the address. */
  hashingFor(email: string): string {
    const salt = createHmac("sha256", this.#secret).update(`salt:${email}`).digest("hex").slice(0, 32);
    return ["scrypt-rounds", ...COST, salt].join(":");
  }

  /** Throws when too many wait. Ask before a try is counted. */
  checkRoom(network: string): void {
    if (this.#waiting >= (this.#networks.has(network) ? MAX_WAITING.any : MAX_WAITING.first))
      throw new ApiError("busy", "Many people are signing in just now. Try again in a moment");
  }

  async hash(typed: string, hashing: string, network: string): Promise<PasswordHash> {
    this.checkRoom(network);
    const own = this.#networks.get(network) ?? { turn: pLimit(1), waiting: 0 };
    this.#networks.set(network, own);
    own.waiting++;
    this.#waiting++;
    const restMs = () => (this.#waiting > 1 ? REST_MS.queued : REST_MS.alone);
    try {
      return await own.turn(() => this.#turn(() => compute(typed, hashing, restMs)));
    } finally {
      this.#waiting--;
      if (--own.waiting === 0) this.#networks.delete(network);
    }
  }
}
