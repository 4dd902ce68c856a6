import { maskMail } from "../../checks/privacy/mail-masks.ts";
import { counted } from "../../lib/words.ts";
import { ApiError, parseInput } from "../../protocol/errors.ts";
import { noLiveApp } from "../../protocol/hosting.ts";
import { type MailInfo, type MailMessage, type MailOverview, MailQuery } from "../../protocol/mail.ts";
import { shownAddress } from "../../protocol/mail-address.ts";
import { projectCommand } from "../command.ts";
import { isMasked, limitOf } from "./logs.ts";

const MASK_NOTE = "Addresses and texts are masked. The person reads them whole in the Mail tab.";

const lineOf = ({ id, at, state, to, subject, error }: MailInfo) =>
  `${id} ${at} ${state} to ${shownAddress(to)} ${JSON.stringify(subject)}${error === undefined ? "" : `: ${error}`}`;

function listOf({ messages, hasMore, counts, hold, today }: MailOverview): string[] {
  const { waiting, sent, failed } = counts;
  return [
    ...(today ? [`${waiting} waiting, ${sent} sent, ${failed} failed. Today: ${today.used} of ${today.cap}.`] : []),
    ...(hold ? [`Mail waits${hold.until ? ` until ${hold.until}` : ""}. ${hold.message}.`] : []),
    ...(messages.length > 0 ? messages.map(lineOf) : ["There is no mail."]),
    ...(hasMore ? ["… and older ones. Raise --limit, or use --to or --state"] : []),
  ];
}

function whole(message: MailMessage): string[] {
  const { replyTo, text, html, attachments } = message;
  return [
    lineOf(message),
    ...(replyTo ? [`reply to: ${shownAddress(replyTo)}`] : []),
    ...attachments.map((file) => `attached: ${file.filename} (${file.contentType}, ${counted(file.size, "byte")})`),
    "",
    text ?? "A live app's sign-in mail is never shown.",
    ...(html === undefined ? [] : ["", "html:", html]),
  ];
}

export const mailCommand = projectCommand({
  name: "mail",
  usage: "[ID] [--live] [--to ADDRESS] [--state STATE] [--limit N]",
  help: `Lists the mail that Preview has captured, the newest first. With an ID, prints that message.
Tests and browse have inboxes of their own. A person retries and discards mail in the Mail tab.
  --live         The live app's, and why any waits. Addresses and texts are masked for the agent
  --to ADDRESS   Only that recipient's
  --state STATE  Only what is waiting, sent or failed
  --limit N      How many (default 50)`,
  flags: { "--live": Boolean, "--to": String, "--state": String, "--limit": Number },
  maxArguments: 1,
  async run({ project, args }) {
    const isLive = args["--live"] ?? false;
    if (isLive && !(await project.slug())) throw noLiveApp();
    const host = isLive ? project.objects.live() : project.objects.preview();
    const masks = isMasked(project, isLive);
    const shown = <Info extends MailInfo>(info: Info) => (masks ? maskMail(info) : info);
    const text = (lines: string[]) => [...lines, ...(masks ? [MASK_NOTE] : [])].join("\n");
    const [id] = args._;
    if (id === undefined) {
      const limit = limitOf(args["--limit"], 50);
      const stored = await host.listMail(parseInput(MailQuery, { to: args["--to"], state: args["--state"], limit }));
      const overview = { ...stored, messages: stored.messages.map(shown) };
      return { ok: true, text: text(listOf(overview)), data: overview };
    }
    if (!/^\d{1,15}$/.test(id)) throw new ApiError("bad_request", "An ID is the number that begins a line of `mail`");
    const message = shown(await host.readMail(Number(id)));
    return { ok: true, text: text(whole(message)), data: { message } };
  },
});
