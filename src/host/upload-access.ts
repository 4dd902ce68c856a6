// Who may do what with an upload. Where the app has no rule, that is as on Lakebed.
import { tooLarge } from "../http/streams.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes, MAX_UPLOAD_BYTES } from "../protocol/limits.ts";
import { GUEST_UPLOADS, type NewUpload, type UploadInfo, type UploadRule } from "../protocol/uploads.ts";
import { passUploadRule } from "../runtime/rules.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { HostedApp } from "./hosted-app.ts";
import { checkRoomFor, measureGuestUploads } from "./uploads.ts";

/** A type is stored, and is no part of a file's size. */
const MAX_TYPE_CHARACTERS = 255;

export const hasRule = (app: HostedApp, rule: UploadRule): boolean => app.build?.manifest.uploads?.[rule] !== undefined;

const signInFirst = () => new ApiError("unauthorized", "Sign in to use this app's storage");

/** As in Lakebed's local development, a Preview's guest may use storage too. */
const isUser = (app: HostedApp, who: Identity | null) => who?.kind === "account" || (who !== null && app.isPreview);

/** Where guests may upload, they may use what they have uploaded. */
const mayOwn = (app: HostedApp, who: Identity | null) =>
  isUser(app, who) || (who !== null && hasRule(app, "canUpload"));

export function requireUploader(app: HostedApp, who: Identity | null): Identity {
  if (who && mayOwn(app, who)) return who;
  throw signInFirst();
}

/** Anyone can become any number of guests, so together they have a limit too. */
export async function checkGuestShare(sql: SqlExecutor, space: string, who: Identity, size: number): Promise<void> {
  if (who.kind !== "guest") return;
  const shares = [
    { whose: "A guest's", ...GUEST_UPLOADS.each, used: await measureGuestUploads(sql, space, who.userId) },
    { whose: "All guests'", ...GUEST_UPLOADS.all, used: await measureGuestUploads(sql, space) },
  ];
  for (const { whose, count, bytes, used } of shares) {
    if (used.count < count && used.bytes + size <= bytes) continue;
    const limit = `${formatMegabytes(bytes)} in ${count} files`;
    throw new ApiError("too_large", `${whose} uploads hold at most ${limit}. Delete some, or sign in`);
  }
}

/** Refuses from the request's headers alone, and gives the size that it has let in. */
export async function admitUpload(
  app: HostedApp,
  who: Identity,
  file: Omit<NewUpload, "size">,
  statedLength = "",
): Promise<number> {
  if (!/^\d+$/.test(statedLength))
    throw new ApiError("bad_request", "This app's rule needs an upload's size first. Send a Content-Length header");
  if (file.type.length > MAX_TYPE_CHARACTERS)
    throw new ApiError("bad_request", `An upload's Content-Type holds at most ${MAX_TYPE_CHARACTERS} characters`);
  const size = Number(statedLength);
  if (size > MAX_UPLOAD_BYTES) throw tooLarge("One upload", MAX_UPLOAD_BYTES);
  await passUploadRule(app.capsule, "canUpload", { ...file, size }, who);
  await checkRoomFor(app.sql, app.store.space, size);
  await checkGuestShare(app.sql, app.store.space, who, size);
  return size;
}

/** For a private key, which may name no file. */
export async function checkRead(app: HostedApp, who: Identity | null, file: UploadInfo | undefined): Promise<void> {
  if (hasRule(app, "canRead")) return file && passUploadRule(app.capsule, "canRead", file, who);
  const isOwnOrGone = mayOwn(app, who) && (!file || file.ownerId === who?.userId);
  if (!isUser(app, who) && !isOwnOrGone) throw signInFirst();
}

export async function checkDelete(app: HostedApp, who: Identity | null, file: UploadInfo | undefined): Promise<void> {
  const isRuled = hasRule(app, "canDelete");
  if (!who || !(isRuled || mayOwn(app, who))) throw signInFirst();
  if (!file || who.userId === APP_OWNER.userId) return;
  if (isRuled) return passUploadRule(app.capsule, "canDelete", file, who);
  if (who.userId !== file.ownerId)
    throw new ApiError("forbidden", "Only the person who uploaded this file, or the app's owner, can delete it");
}
