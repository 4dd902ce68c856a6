// The form's state: its step, its one request at a time, and what it has to say.
import { __useSession, retryAuth } from "lakebed/client";
import { createContext, type RefObject } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { AuthData } from "../../protocol/app.ts";
import type { AccountErrorCode, AccountRequest, SignInState } from "../../protocol/sign-in.ts";
import { platform } from "../client/platform.ts";
import type { Link } from "./link.tsx";
import { type Step, storedStep, storeStep, type View } from "./step.ts";

/** The server renders a page for nobody, so it shows what every app with accounts has. */
const UNTIL_KNOWN: SignInState = {
  methods: { email: true, codes: false, google: false },
  hasAccount: false,
  hasPassword: false,
};

/** The name of the field that each refusal is about. */
const FIELDS: Record<string, string | undefined> = {
  invalid_email: "email",
  weak_password: "new-password",
  wrong_password: "password",
  wrong_code: "code",
  earlier_account: "earlier",
} satisfies Partial<Record<AccountErrorCode, string>>;

const SETS_PASSWORD = ["reset", "redeem", "changePassword"];

interface Problem {
  message: string;
  field?: string;
}

/** What follows a request: the view that takes its code, and what to say once it is done. */
interface Sequel {
  view?: View;
  notice?: string;
}

export interface Flow extends SignInState {
  auth: AuthData | undefined;
  step: Step;
  link: Link | undefined;
  isBusy: boolean;
  problem: Problem | undefined;
  notice: string | undefined;
  go(view: View): void;
  send(request: AccountRequest, sequel?: Sequel): void;
  /** For signing out and for Google, which the SDK does itself. */
  run(work: () => Promise<void>): void;
}

export const FlowContext = createContext<Flow>(undefined as never);
export const useFlow = (): Flow => useContext(FlowContext);

const noAnswerTo = (action = ""): Problem => ({
  message: `No answer came${SETS_PASSWORD.includes(action) ? ", and the new password may be set already" : ""}. Check your connection, and try again.`,
});

function moveFocus(root: HTMLElement, problem: Problem | undefined): void {
  const fields = [...root.querySelectorAll<HTMLInputElement>("input[required]")];
  const wrong = fields.find(({ name }) => name === problem?.field);
  if (problem && !wrong) return;
  (wrong ?? fields.find(({ value }) => !value) ?? root.querySelector("h2"))?.focus();
  wrong?.select();
}

export function useNewFlow(root: RefObject<HTMLElement>, start: View, link?: Link): Flow {
  const session = __useSession();
  const userId = session?.auth.isSignedIn ? session.auth.userId : null;
  const [chosen, setStep] = useState(() => (link ? undefined : storedStep()));
  const [said, say] = useState<{ problem?: Problem; notice?: string }>({});
  const [isBusy, setBusy] = useState(false);
  const own = useRef({ isBusy, wantsFocus: link !== undefined }).current;
  const first: Step = { view: link ? "redeem" : userId ? "account" : start, userId };
  const step = chosen?.userId === userId ? chosen : first;

  // Only what the person has done here moves the focus, and never the form's appearing.
  useLayoutEffect(() => {
    if (!own.wantsFocus || !root.current) return;
    own.wantsFocus = false;
    moveFocus(root.current, said.problem);
  }, [said]);

  function show(next: Step | undefined, notice?: string): void {
    storeStep(next ?? first);
    link?.close();
    setStep(next);
    tell({ notice });
  }

  function tell(what: typeof said): void {
    own.wantsFocus = true;
    say(what);
  }

  async function run(work: () => Promise<void>, problemOf: (error: Error) => Problem): Promise<void> {
    if (own.isBusy) return;
    own.isBusy = true;
    setBusy(true);
    // Emptied first, so that the same words are announced again.
    say({});
    await work().catch((error: Error) => tell({ problem: problemOf(error) }));
    own.isBusy = false;
    setBusy(false);
  }

  async function ask(request: AccountRequest, { view = "code", notice }: Sequel): Promise<void> {
    const reply = await platform().account(request);
    if ("error" in reply) {
      const { code, message } = reply.error;
      if (code === "signed_out") await retryAuth();
      return tell({ problem: { message, field: FIELDS[code] } });
    }
    if ("challenge" in reply) {
      const email = "email" in request ? request.email : session?.auth.email;
      return show({ view, userId, email, challenge: reply.challenge, request }, notice);
    }
    show(undefined, notice);
  }

  return {
    ...(session?.signIn ?? UNTIL_KNOWN),
    auth: session?.auth,
    step,
    link,
    isBusy,
    problem: said.problem,
    notice: said.notice,
    go(view) {
      if (own.isBusy) return;
      const typed = root.current?.querySelector<HTMLInputElement>("input[name=email]")?.value;
      show({ view, userId, email: typed ?? step.email });
    },
    send: (request, sequel = {}) =>
      run(
        () => ask(request, sequel),
        () => noAnswerTo(request.action),
      ),
    run: (work) =>
      run(
        () => work().then(() => show(undefined)),
        (error) => (error instanceof TypeError ? noAnswerTo() : error),
      ),
  };
}
