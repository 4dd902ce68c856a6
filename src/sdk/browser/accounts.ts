import type { SessionReply } from "../../protocol/frame.ts";
import { ACCOUNT_ROUTE, type AccountReply, type AccountRequest } from "../../protocol/sign-in.ts";

const ANSWER_MS = 30_000;

/**
 * One browser's requests about its account. Signing in ends the old session and its sockets before the new cookie
 * arrives. A tab that asked who it is just then would be made a new guest, whose cookie would replace the account's.
 * `keep` is given each new session before any tab goes on.
 */
export function accountRequests(base: string, appId: string, keep: (session: SessionReply) => SessionReply) {
  const otherTabs = new BroadcastChannel(`lakebed-account-${appId}`);
  const open = new Map<number, PromiseWithResolvers<void>>();

  function note({ id, isOpen }: { id: number; isOpen: boolean }): void {
    if (isOpen) {
      open.set(id, Promise.withResolvers());
      // Its tab may be closed before it ends.
      AbortSignal.timeout(ANSWER_MS).onabort = () => note({ id, isOpen: false });
    } else {
      open.get(id)?.resolve();
      open.delete(id);
    }
  }
  otherTabs.onmessage = ({ data }) => note(data);

  /** A refusal is a reply like any other. It rejects when none came, or a proxy's page came in its place. */
  async function ask(request: AccountRequest & { last?: string | null }): Promise<AccountReply<SessionReply>> {
    const id = Math.random();
    const tell = (isOpen: boolean) => {
      note({ id, isOpen });
      otherTabs.postMessage({ id, isOpen });
    };
    tell(true);
    try {
      const init = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout(ANSWER_MS) };
      const response = await fetch(`${base}__lakebed/auth/${ACCOUNT_ROUTE}`, init);
      const reply: AccountReply<SessionReply> = await response.json();
      return "auth" in reply ? keep(reply) : reply;
    } finally {
      tell(false);
    }
  }

  /** Wait for this before asking for the session. */
  const answered = () => Promise.all([...open.values()].map(({ promise }) => promise));
  return { ask, answered };
}
