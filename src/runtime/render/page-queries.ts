import * as z from "zod";
import { isApiError } from "../../protocol/errors.ts";
import { Capsule } from "../capsule.ts";

const Key = z.tuple([z.string()], z.unknown());

/** The same limit as on a socket. */
const MAX_KEY_CHARACTERS = 70_000;

export interface PublicResult {
  /** Unset while the query counts as loading. */
  json?: string;
  reads: Iterable<string>;
}

function parseKey(key: string) {
  try {
    return key.length <= MAX_KEY_CHARACTERS ? Key.parse(JSON.parse(key)) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Runs a query for a page that anyone may be given. Its result counts only if it never asked who is calling, since a
 * check such as `if (ctx.auth.isGuest) throw` lets a caller with no session pass. Nor does it if it tried to `fetch`.
 */
export async function publicResultOf({ code, manifest, store }: Capsule, key: string): Promise<PublicResult> {
  const [name, ...args] = parseKey(key) ?? [];
  if (name === undefined) return { reads: [] };
  let hasFetched = false;
  const offline = {
    ...code,
    grants: () => ({ ...code.grants(), allowedHosts: [] }),
    onFetch() {
      hasFetched = true;
    },
  };
  try {
    const { reads, ...outcome } = await new Capsule(offline, manifest, store, () => {}).observe(name, args, null);
    if (reads.ofCaller || hasFetched) return { reads: [] };
    return { json: "value" in outcome ? JSON.stringify(outcome.value ?? null) : undefined, reads: reads.names };
  } catch (error) {
    if (isApiError(error) && (error.code === "unauthorized" || error.code === "not_found")) return { reads: [] };
    throw error;
  }
}
