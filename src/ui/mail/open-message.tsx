import { useSignal } from "@preact/signals";
import { ArrowLeft, LayoutTemplate, Paperclip, Text } from "lucide-preact";
import type { MailMessage } from "../../protocol/mail.ts";
import { shownAddress } from "../../protocol/mail-address.ts";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice } from "../components/notice.tsx";
import { Segmented } from "../components/segmented.tsx";
import { urlOf } from "../lib/api.ts";
import { formatBytes } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import { projectPath } from "../lib/router.ts";
import { canRetry, stateInWords } from "./mail-list.tsx";
import type { MailStore } from "./use-mail.ts";

const FORMS = [
  { value: "html", label: "HTML", icon: LayoutTemplate },
  { value: "text", label: "Text", icon: Text },
] as const;

/** Without the punctuation that may end its sentence. */
const WEB_ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/;

const Linked = ({ text }: { text: string }) => (
  <p class="letter">
    {text.split(WEB_ADDRESS).map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <a href={part} target="_blank" rel="noopener noreferrer">
          {part}
        </a>
      ),
    )}
  </p>
);

function Body({ mail, message: { id, text, html } }: { mail: MailStore; message: MailMessage }) {
  const form = useSignal<"html" | "text">("html");
  if (text === undefined)
    return <Notice tone="info">Sign-in mail of the live app is never shown, since it would let its reader in.</Notice>;
  if (html === undefined) return <Linked text={text} />;
  return (
    <>
      <div class="row spread wraps">
        <Segmented label="Which form" options={FORMS} value={form} />
        {form.value === "html" && <small>Pictures from the web are not loaded.</small>}
      </div>
      {form.value === "text" ? (
        <Linked text={text} />
      ) : (
        <iframe
          title="The message as HTML"
          sandbox="allow-popups allow-popups-to-escape-sandbox"
          src={urlOf("GET /v1/projects/{id}/apps/{app}/mail/{message}/html", { ...mail.where, message: id })}
        />
      )}
    </>
  );
}

function Message({ mail, message }: { mail: MailStore; message: MailMessage }) {
  const { id, state, subject, to, replyTo, error, attachments } = message;
  const urlOfFile = (index: number) =>
    urlOf("GET /v1/projects/{id}/apps/{app}/mail/{message}/attachments/{index}", { ...mail.where, message: id, index });
  return (
    <article class="stack">
      <h2>{subject}</h2>
      <p class="facts">
        <small>{`To ${shownAddress(to)}`}</small>
        {replyTo && <small>{`Replies go to ${shownAddress(replyTo)}`}</small>}
        <small>{stateInWords(message)}</small>
      </p>
      {error && <Notice tone={state === "failed" ? "danger" : "warning"}>{error}</Notice>}
      {attachments.length > 0 && (
        <div class="row wraps">
          {attachments.map(({ filename, size }, index) => (
            <a key={urlOfFile(index)} class="button plain" href={urlOfFile(index)} download>
              <Paperclip /> <span>{filename}</span> <small>{formatBytes(size)}</small>
            </a>
          ))}
        </div>
      )}
      <Body mail={mail} message={message} />
    </article>
  );
}

export function OpenMessage({ mail, id }: { mail: MailStore; id: number }) {
  const input = { ...mail.where, message: id };
  const resource = useResource("GET /v1/projects/{id}/apps/{app}/mail/{message}", input, mail.revision);
  const message = resource.value.value;
  return (
    <div class="mail">
      <div class="settings stack">
        <header class="row spread">
          <Link class="button quiet" to={projectPath(mail.project.id, "mail", mail.where.app)}>
            <ArrowLeft /> All mail
          </Link>
          {message && canRetry(message) && (
            <Button busy={mail.isBusy(`retry ${id}`)} onClick={() => mail.retry(id)}>
              Retry
            </Button>
          )}
        </header>
        <Loaded resource={resource} label="Loading the message">
          {(loaded) => <Message mail={mail} message={loaded} />}
        </Loaded>
      </div>
    </div>
  );
}
