// Mail as an app and its tests see it.

/** `"ann@example.com"`, `"Ann <ann@example.com>"`, or the two apart. */
export type EmailAddress = string | { name?: string; address: string };

/** `upload` is a key that `storage.upload` gave. Without `contentType`, the upload or the file's name gives it. */
export type EmailAttachment =
  | { filename: string; content: string | Uint8Array | ArrayBuffer; contentType?: string }
  | { filename: string; upload: string; contentType?: string };

export interface EmailMessage {
  /** Each of several gets a message of their own, and sees no other address. */
  to: EmailAddress | readonly EmailAddress[];
  subject: string;
  text: string;
  /** Escape what visitors wrote. */
  html?: string;
  replyTo?: EmailAddress;
  attachments?: readonly EmailAttachment[];
}

export interface Email {
  /** Queues it with the transaction. The host sends it after the commit, and tries again if it must. */
  send(message: EmailMessage): Promise<void>;
}

/** A message as a test sees it. */
export interface ListedMail {
  /** The address alone, as is `replyTo`. */
  to: string;
  toName?: string;
  replyTo?: string;
  subject: string;
  text: string;
  html?: string;
  /** `text` is the content of a `text/*` file. */
  attachments: { filename: string; contentType: string; size: number; text?: string }[];
  /** Epoch milliseconds. */
  at: number;
}
