import type { Stage } from "../../protocol/app-runs.ts";
import type { Run, RunLimits, RunUsage } from "../../protocol/chat.ts";
import { withoutHeld } from "../../protocol/chat-rules.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { Form } from "../../protocol/forms.ts";
import type { SetupItem } from "../../protocol/setup.ts";
import type { Sql } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";

/** From the product to the model. The chat shows `text` and `detail`, and the model reads `prompt`. */
export interface Notice {
  text: string;
  detail?: string;
  prompt: string;
}

/** What a run hands the model next. */
export type Turn = { kind: "message" } | { kind: "continue" } | ({ kind: "notice"; afresh?: boolean } & Notice);

/** Where a run of `POST /v1/apps` has got to. */
export interface PipelineState {
  stage: Stage;
  stages: Stage[];
  /** When it fails for having run too long or, while it needs a key, waited too long. */
  dueAt?: number;
  isPlanRetried?: boolean;
  /** How many the plan wants. */
  pictures?: number;
  /** A host may have the app, and the run has not yet seen it answer. */
  isPublishing?: boolean;
  url?: string;
  missing?: SetupItem[];
  repoName?: string;
  isCreatingRepo?: boolean;
  repo?: string;
}

/** Where a run has got to. It is saved before each turn, so that a restart takes up the same turn. */
export interface Progress {
  /** Counts turns. With the run's id it names one, and pi admits a name only once. */
  turnNumber: number;
  turn: Turn;
  /** The run uses a person's key, so it waits for that key and never falls back to the server's. */
  ownKey: boolean;
  /** The version that holds the files as they were before the run. */
  startVersion?: string;
  /** The version whose failures are not this run's to repair. It is older than its start when the run took over. */
  baseline?: string;
  /** Changes to the files since the newest version are this run's. */
  hasFiles?: boolean;
  /** The usage at which the limits began to count: none, or as of the last resume. */
  countedFrom: RunUsage;
  limits: RunLimits;
  /** A digest of the failures that each repair round set out to mend. */
  repairs: string[];
  /** Those of the run's warnings that its last checks gave. After a resume, the next checks' take their place. */
  checkWarnings?: string[];
  /** How often the checks began and did not end. */
  checksCutShort: number;
  repliesCutShort: number;
  startedAfresh: boolean;
  /** Before it was resumed, the provider rejected its request. */
  wasRejected?: boolean;
  pipeline?: PipelineState;
  /** Of the body that came with an `Idempotency-Key`. */
  digest?: string;
  /** The run whose message this one sends again. */
  replaces?: string;
  /** The entry of Preview's log after which the errors that came with its message begin. */
  logsAfter?: number;
  /** The chat in which Stop paused it. */
  pausedFrom?: string;
  /** What the model has asked for, until it is answered. It outlasts a Stop, so that Continue shows it again. */
  form?: Form;
  /** The version that held the files when its form was first shown. */
  askedAt?: string;
  /** A digest of the newest answer, by which a repeat is known. */
  answered?: string;
}

export interface RunRecord {
  run: Run;
  progress: Progress;
}

/** Whether the run has had the files. One that has not is still only a message. */
export const hasBegun = ({ progress }: RunRecord): boolean => progress.startVersion !== undefined;

export const NO_USAGE: RunUsage = { steps: 0, inputTokens: 0, outputTokens: 0, cost: 0 };

const addUsage = (a: RunUsage, b: RunUsage): RunUsage => ({
  steps: a.steps + b.steps,
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  cost: a.cost + b.cost,
});

/** Kept apart from the runs, so that deleting a chat does not lower it. */
const projectUsage = storedValue<RunUsage>("agent_usage");

export const noSuchRun = (): ApiError => new ApiError("not_found", "There is no such run");

export class RunStore {
  readonly #sql: Sql;
  readonly #onChange: (run: Run) => void;

  constructor(sql: Sql, onChange: (run: Run) => void) {
    this.#sql = sql;
    this.#onChange = onChange;
  }

  async #select(clauses: string, ...values: string[]): Promise<RunRecord[]> {
    const rows = await this.#sql.all<{ json: string }>(`SELECT json FROM runs ${clauses}`, ...values);
    return rows.map(({ json }) => JSON.parse(json));
  }

  async get(id: string): Promise<RunRecord> {
    const [record] = await this.#select("WHERE id = ?", id);
    if (!record) throw noSuchRun();
    return record;
  }

  async has(id: string): Promise<boolean> {
    return (await this.#sql.get("SELECT 1 FROM runs WHERE id = ?", id)) !== undefined;
  }

  /** These runs, oldest first. */
  async inOrder(ids: string[]): Promise<Run[]> {
    const records = await this.#select(
      "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY num",
      JSON.stringify(ids),
    );
    return records.map(({ run }) => run);
  }

  /** The runs that have not ended: the one under way and those that wait for an answer, then the queue. */
  unfinished(): Promise<RunRecord[]> {
    return this.#select(
      "WHERE status IN ('running', 'needs_key', 'needs_answer', 'queued') ORDER BY status = 'queued', num",
    );
  }

  /** The unfinished runs that no Stop, edit or form holds. */
  async moving(): Promise<Run[]> {
    return withoutHeld((await this.unfinished()).map(({ run }) => run));
  }

  /** Whether a run has the project's files. */
  async isUnderWay(): Promise<boolean> {
    return (await this.#sql.get("SELECT 1 FROM runs WHERE status IN ('running', 'needs_key')")) !== undefined;
  }

  /** A chat's newest runs that reached the model or are on their way to it, newest first. */
  newest(chatId: string, count: number): Promise<RunRecord[]> {
    const started = "(status != 'stopped' OR json ->> '$.progress.startVersion' IS NOT NULL)";
    return this.#select(`WHERE chat_id = ? AND ${started} ORDER BY num DESC LIMIT ${count}`, chatId);
  }

  /** The run whose turn ends a chat's transcript, or is about to. */
  async latest(chatId: string): Promise<Run | undefined> {
    const taken = "(status NOT IN ('queued', 'stopped') OR json ->> '$.progress.startVersion' IS NOT NULL)";
    return (await this.#select(`WHERE chat_id = ? AND ${taken} ORDER BY num DESC LIMIT 1`, chatId))[0]?.run;
  }

  /** The newest other run of a kind in a run's chat. */
  async previous({ id, chatId }: Run, matches: (run: Run) => boolean): Promise<RunRecord | undefined> {
    return (await this.newest(chatId, 50)).find(({ run }) => run.id !== id && matches(run));
  }

  /** Puts these runs behind all others, in this order. */
  async moveToEnd(runs: Run[]): Promise<void> {
    await this.#sql.transaction(async (transaction) => {
      for (const { id } of runs)
        await transaction.run("UPDATE runs SET num = (SELECT max(num) + 1 FROM runs) WHERE id = ?", id);
    });
  }

  async queued(): Promise<Run[]> {
    return (await this.#select("WHERE status = 'queued' ORDER BY num")).map(({ run }) => run);
  }

  /** Puts the queued runs that do not steer behind those that do. */
  async letSteersAhead(): Promise<void> {
    await this.moveToEnd((await this.queued()).filter(({ steer }) => !steer));
  }

  /** Whether a message waits to take over from the run under way in this chat. */
  async isSteered(chatId: string): Promise<boolean> {
    return withoutHeld(await this.queued()).some((run) => run.steer && run.chatId === chatId);
  }

  async save(record: RunRecord): Promise<void> {
    const { id, chatId, status } = record.run;
    await this.#sql.run(
      `INSERT INTO runs (id, chat_id, status, json) VALUES (?1, ?2, ?3, ?4)
       ON CONFLICT (id) DO UPDATE SET status = ?3, json = ?4`,
      ...[id, chatId, status, JSON.stringify(record)],
    );
    this.#onChange(record.run);
  }

  async spend(record: RunRecord, usage: RunUsage): Promise<void> {
    record.run.usage = addUsage(record.run.usage, usage);
    await projectUsage.set(this.#sql, addUsage(await this.totalUsage(), usage));
    await this.save(record);
  }

  async totalUsage(): Promise<RunUsage> {
    return (await projectUsage.get(this.#sql)) ?? NO_USAGE;
  }
}
