import { CircleAlert, CircleCheck, Clock, Inbox, Mail, RotateCw, X } from "lucide-preact";
import type { MailInfo, MailOverview, MailState } from "../../protocol/mail.ts";
import { shownAddress } from "../../protocol/mail-address.ts";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { Segmented } from "../components/segmented.tsx";
import { ShowMore } from "../components/show-more.tsx";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import { projectPath } from "../lib/router.ts";
import type { MailStore } from "./use-mail.ts";

const ICONS = { waiting: Clock, sent: CircleCheck, failed: CircleAlert, captured: Mail };
const LABELS = { waiting: "Waiting", sent: "Sent", failed: "Failed" };

const EMPTY = {
  preview: "What the app sends in Preview lands here, with sign-in codes, and goes to nobody.",
  live: "What the live app sends shows here, with anything that waits or has failed.",
};

export function stateInWords({ state, at, stateAt, tries }: MailInfo): string {
  if (state === "captured") return formatTime(at);
  if (state !== "waiting") return `${LABELS[state]} ${formatTime(stateAt)}`;
  return tries > 0 ? `Next try ${formatTime(stateAt)}` : `Waiting since ${formatTime(at)}`;
}

export const canRetry = ({ state, author }: MailInfo): boolean =>
  author === "app" && (state === "waiting" || state === "failed");

function Row({ mail, message }: { mail: MailStore; message: MailInfo }) {
  const { id, state, subject, to, error } = message;
  const Icon = ICONS[state];
  const name = `${subject}, to ${to.address}`;
  return (
    <li class={state}>
      <Icon />
      <Link class="about" to={projectPath(mail.project.id, "mail", `${mail.where.app}/${id}`)}>
        <strong>{subject}</strong>
        <span class="facts">
          <small>{shownAddress(to)}</small>
          <small>{stateInWords(message)}</small>
        </span>
        {error && <small class="error">{error}</small>}
      </Link>
      <div class="row">
        {canRetry(message) && (
          <Button
            variant="quiet"
            icon={RotateCw}
            label={`Retry ${name}`}
            busy={mail.isBusy(`retry ${id}`)}
            onClick={() => mail.retry(id)}
          />
        )}
        <Button variant="quiet" icon={X} label={`Discard ${name}`} onClick={() => mail.discard(id, state)} />
      </div>
    </li>
  );
}

function Rows({ mail, page: { messages, hasMore } }: { mail: MailStore; page: MailOverview }) {
  if (messages.length === 0) return <p class="muted">{`No ${mail.state ?? "more"} mail.`}</p>;
  return (
    <>
      <ul class="rows">
        {messages.map((message) => (
          <Row key={message.id} mail={mail} message={message} />
        ))}
      </ul>
      {hasMore && (
        <ShowMore label="Show older">
          <Page mail={mail} before={messages.at(-1)?.id} />
        </ShowMore>
      )}
    </>
  );
}

function Page({ mail, before }: { mail: MailStore; before?: number }) {
  const input = { ...mail.where, query: { state: mail.state, before } };
  return (
    <Loaded
      resource={useResource("GET /v1/projects/{id}/apps/{app}/mail", input, mail.revision)}
      label="Loading the mail"
    >
      {(page) => <Rows mail={mail} page={page} />}
    </Loaded>
  );
}

export function MailList({ mail, overview }: { mail: MailStore; overview: MailOverview }) {
  const { counts } = overview;
  const { app } = mail.where;
  if (overview.messages.length === 0) return <Placeholder title="No mail yet" text={EMPTY[app]} />;
  const states = (["waiting", "failed", "sent"] as const).map((value) => ({
    value,
    label: `${LABELS[value]} ${counts[value]}`,
    icon: ICONS[value],
  }));
  const state: MailState | undefined = app === "preview" ? "captured" : mail.state;
  return (
    <div class="mail">
      <div class="settings stack">
        <header class="row spread wraps">
          {app === "live" ? (
            <Segmented
              label="Which mail"
              options={[{ value: "all", label: "All", icon: Inbox }, ...states]}
              value={mail.shown}
            />
          ) : (
            <p class="muted">Captured here, and sent to nobody.</p>
          )}
          {state && counts[state] > 0 && (
            <div class="row">
              <Button variant="quiet" onClick={() => mail.discardAll(state)}>
                Discard all
              </Button>
              {state === "failed" && (
                <Button busy={mail.isBusy("retry failed")} onClick={() => mail.retryAll(state)}>
                  Retry all
                </Button>
              )}
            </div>
          )}
        </header>
        {mail.state ? <Page key={mail.state} mail={mail} /> : <Rows mail={mail} page={overview} />}
      </div>
    </div>
  );
}
