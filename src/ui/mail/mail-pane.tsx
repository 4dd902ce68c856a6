import { Pause, X } from "lucide-preact";
import type { AppKind } from "../../protocol/data.ts";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Problem } from "../components/notice.tsx";
import { AppSwitch, paneOfApp } from "../data/app-switch.tsx";
import { route } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { HoldNotice } from "./hold-notice.tsx";
import { MailList } from "./mail-list.tsx";
import { OpenMessage } from "./open-message.tsx";
import { useMail } from "./use-mail.ts";

function AppMail({ project, app }: PaneProps & { app: AppKind }) {
  const mail = useMail(project, app);
  const { today, pausedBy, counts } = mail.overview.value.value ?? {};
  // As in `mail/live/12`.
  const openId = Number(route.value.subject.split("/")[1]);
  return (
    <>
      <header class="pane-bar">
        <AppSwitch project={project} />
        {today && (
          <div class="row end">
            <small>{`${today.used} of ${today.cap} today`}</small>
            {!pausedBy && Boolean(counts?.waiting) && (
              <Button
                variant="quiet"
                icon={Pause}
                title="Pause mail and jobs"
                busy={mail.isBusy("pause")}
                onClick={mail.pause}
              >
                Pause
              </Button>
            )}
          </div>
        )}
      </header>
      <HoldNotice mail={mail} />
      <Problem
        text={mail.problem.value}
        action={<Button variant="quiet" icon={X} label="Dismiss" onClick={mail.dismiss} />}
      />
      {openId ? (
        <OpenMessage key={openId} mail={mail} id={openId} />
      ) : (
        <Loaded resource={mail.overview} label="Loading the mail">
          {(overview) => <MailList mail={mail} overview={overview} />}
        </Loaded>
      )}
    </>
  );
}

export const MailPane = paneOfApp(AppMail);
