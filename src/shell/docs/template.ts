import Mustache from "mustache";
import { mayLackCount } from "../../compiler/deploy-rules.ts";
import { SERVER_MEMBERS } from "../../compiler/server-globals.ts";
import { DATABASE_BUDGETS } from "../../database/budgets.ts";
import { MAX_KEY_BYTES } from "../../database/indexes.ts";
import { MAX_ROW_BYTES } from "../../database/row-size.ts";
import { MAX_VALUE_BYTES } from "../../database/table.ts";
import { figure } from "../../lib/words.ts";
import {
  MAX_CHANNEL_MESSAGE_BYTES,
  MAX_MESSAGES_OF_PAGE,
  MAX_PEERS,
  MAX_ROOMS_OF_PAGE,
  MAX_STATE_BYTES,
} from "../../protocol/channels.ts";
import { FRAME_LACKS } from "../../protocol/frame-lacks.ts";
import { GUEST_GLOBALS } from "../../protocol/guest.ts";
import {
  formatMegabytes,
  MAX_ENDPOINT_BODY_BYTES,
  MAX_UPLOAD_BYTES,
  MAX_UPLOADS_BYTES,
} from "../../protocol/limits.ts";
import { BUDGETS, type Profile, widestDialectOf } from "../../protocol/profile.ts";
import { GUEST_UPLOADS } from "../../protocol/uploads.ts";
import { MAX_ACTION_RESULT_BYTES } from "../../runtime/capsule.ts";
import { MAX_RESPONSE_BYTES } from "../../sandbox/fetch.ts";

const listed = (names: readonly string[]) => names.map((name) => `\`${name}\``).join(", ");

function limitsOf(profile: Profile) {
  const { rows, bytes, scans, gets, writes } = DATABASE_BUDGETS[widestDialectOf(profile)];
  const { action, other } = BUDGETS[widestDialectOf(profile)];
  return {
    seconds: other.timeoutMs / 1000,
    actionSeconds: action.timeoutMs / 1000,
    computeSeconds: other.computeSeconds,
    rows: figure(rows.limit),
    read: formatMegabytes(bytes.limit),
    scans: figure(scans.limit),
    gets: figure(gets.limit),
    writes: figure(writes.limit),
    valueBytes: figure(MAX_VALUE_BYTES),
    row: formatMegabytes(MAX_ROW_BYTES),
    keyBytes: figure(MAX_KEY_BYTES),
    actionResultBytes: figure(MAX_ACTION_RESULT_BYTES),
    request: formatMegabytes(MAX_ENDPOINT_BODY_BYTES),
    response: formatMegabytes(MAX_RESPONSE_BYTES),
    upload: formatMegabytes(MAX_UPLOAD_BYTES),
    uploads: formatMegabytes(MAX_UPLOADS_BYTES),
    guestUploads: formatMegabytes(GUEST_UPLOADS.each.bytes),
    channelState: figure(MAX_STATE_BYTES),
    channelMessage: figure(MAX_CHANNEL_MESSAGE_BYTES),
    channelRate: MAX_MESSAGES_OF_PAGE,
    channelsOfPage: MAX_ROOMS_OF_PAGE,
    channelPeers: MAX_PEERS,
  };
}

/** Fills in a page of /docs, or the agent's prompt. Both teach `sdk`, the widest dialect that the target runs. */
export function fillIn(template: string, profile: Profile, flags: Record<string, boolean> = {}): string {
  const { dialect, lakebed, address, previewAddress } = profile;
  const view = {
    ...flags,
    sdk: widestDialectOf(profile),
    dialect,
    lakebed,
    countReadsRows: lakebed && mayLackCount(lakebed.release),
    isFramed: address === "frame",
    isPreviewFramed: previewAddress === "frame",
    frameLacks: listed([...FRAME_LACKS.window, ...FRAME_LACKS.navigator.map((name) => `navigator.${name}`)]),
    globals: listed(GUEST_GLOBALS),
    members: [...SERVER_MEMBERS].map(([owner, names]) => ({ owner, names: listed(names) })),
    limit: limitsOf(profile),
  };
  return Mustache.render(template, view, {}, { escape: String });
}
