import { randomId, sha256Hex } from "../lib/digest.ts";
import { findKeys } from "../lib/pasted-keys.ts";
import { withoutSecret } from "../lib/redact.ts";
import type { Caller } from "../protocol/accounts.ts";
import type { MessageBody } from "../protocol/api.ts";
import { MAIN_CHAT } from "../protocol/chat-rules.ts";
import type { Settings } from "../protocol/settings.ts";
import { NO_USAGE, type RunRecord } from "./records/runs.ts";

/** A `POST /messages`, or the message of a `POST /v1/apps`. */
export interface MessageRequest {
  caller: Caller;
  body: MessageBody;
  modelKey: string | undefined;
  idempotencyKey?: string;
  /** Makes the run a pipeline. */
  app?: { runId: string; repoName?: string };
}

export const freshCounts = () => ({ repairs: [], checksCutShort: 0, repliesCutShort: 0, startedAfresh: false });

/** A message's text as it is stored. */
export const storedText = (text: string, modelKey = ""): string => withoutSecret(text.toWellFormed(), modelKey);

function keyWarnings(text: string): string[] {
  const [key] = findKeys(text);
  if (!key) return [];
  return [
    `The message seems to hold ${key.what}, which the model reads and the chat keeps. Replace that key, and set the new one as a secret.`,
  ];
}

/** An `Idempotency-Key` names the run, so a repeat finds it and no table of keys is needed. */
export function newRun(projectId: string, settings: Settings, request: MessageRequest): RunRecord {
  const { caller, body, modelKey, idempotencyKey, app } = request;
  const { chatId = MAIN_CHAT, model, attachments = [], steer, replaces, forms } = body;
  const { maxSteps = settings.MAX_RUN_STEPS, maxCost = settings.MAX_RUN_COST } = body;
  const name = idempotencyKey ? sha256Hex(`${caller.id}\0${idempotencyKey}`).slice(0, 12) : randomId(6);
  const id = app?.runId ?? `${projectId}-${name}`;
  const text = storedText(body.text, modelKey);
  const author = { id: caller.id, name: caller.name };
  // A sender that shows forms has asked its person about any key.
  const warnings = forms ? [] : keyWarnings(text);
  const outcome = { verified: false, checks: [], warnings, changes: [], usage: NO_USAGE };
  return {
    run: { id, chatId, author, text, attachments, model, status: "queued", steer, forms, ...outcome },
    progress: {
      ...freshCounts(),
      turnNumber: 0,
      turn: { kind: "message" },
      ownKey: modelKey !== undefined,
      countedFrom: NO_USAGE,
      limits: { maxSteps, maxCost },
      pipeline: app && { stage: "plan", stages: ["plan"], repoName: app.repoName },
      digest: idempotencyKey && sha256Hex(JSON.stringify(body)),
      replaces,
    },
  };
}
