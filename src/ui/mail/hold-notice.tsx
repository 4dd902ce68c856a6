import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Notice } from "../components/notice.tsx";
import { SINCE } from "../jobs/pause-notice.tsx";
import { formatTime } from "../lib/format.ts";
import { projectPath } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { type MailStore, useMail } from "./use-mail.ts";

/** Why a live app's mail waits, and the next step. */
export function HoldNotice({ mail }: { mail: MailStore }) {
  const { hold, pausedBy } = mail.overview.value.value ?? {};
  const resume = (
    <Button busy={mail.isBusy("resume")} onClick={mail.resume}>
      Resume
    </Button>
  );
  const setUp = (
    <Link class="button plain" to={projectPath(mail.project.id, "publish")}>
      Go to Publish
    </Link>
  );
  const tryNow = (
    <Button busy={mail.isBusy("retry waiting")} onClick={() => mail.retryAll("waiting")}>
      Try now
    </Button>
  );
  const actions = { "no-server": setUp, server: tryNow, cap: undefined };
  return (
    <>
      {pausedBy && (
        <Notice tone="warning" action={resume}>
          {`Mail and jobs are paused${SINCE[pausedBy]}. Discard what should not go, and the rest is sent when you resume.`}
        </Notice>
      )}
      {hold && hold.cause !== "paused" && (
        <Notice tone="warning" action={actions[hold.cause]}>
          {`${hold.message}. Mail waits here${hold.until ? `, and the next try is on ${formatTime(hold.until)}` : " meanwhile"}.`}
        </Notice>
      )}
    </>
  );
}

/** Nothing else shows that a live app's mail has stopped. */
export function LiveMailNotice({ project }: PaneProps) {
  const { hold, counts: { waiting = 0, failed = 0 } = {} } = useMail(project, "live").overview.value.value ?? {};
  const count = hold && waiting ? waiting : failed;
  if (count === 0) return null;
  const link = (
    <Link class="button plain" to={projectPath(project.id, "mail", "live")}>
      Go to Mail
    </Link>
  );
  const messages = count === 1 ? "A message" : `${count} messages`;
  return (
    <Notice tone="warning" action={link}>
      {`${messages} ${hold && waiting ? "cannot be sent yet" : "could not be sent"}.`}
    </Notice>
  );
}
