import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ExecResult } from "../../protocol/api.ts";
import { clip } from "../../protocol/words.ts";
import { useFollowBottom } from "../chat/follow-bottom.ts";
import { Spinner } from "../components/button.tsx";
import { api, messageOf } from "../lib/api.ts";
import { isComposing } from "../lib/keyboard.ts";
import { narrow } from "../lib/screen.ts";
import { storedForUser } from "../lib/stored.ts";
import { type PaneProps, type ProjectStore, perProject } from "../project/project-store.ts";

const KEPT_COMMANDS = 200;
const MAX_OUTPUT_CHARACTERS = 100_000;
const STEPS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

/** What a person has run in a project's shell. */
class Terminal {
  readonly typed = signal("");
  /** The last has no `result` while it runs. */
  readonly entries = signal<{ command: string; result?: ExecResult }[]>([]);
  readonly #project: ProjectStore;
  /** Newest first. */
  readonly #history;
  #recalled = -1;
  #unsent = "";

  constructor(project: ProjectStore) {
    this.#project = project;
    this.#history = storedForUser<string[]>(`commands:${project.id}`, []);
  }

  recall(step: number): void {
    if (this.#recalled < 0) this.#unsent = this.typed.value;
    this.#recalled = Math.max(-1, Math.min(this.#history.value.length - 1, this.#recalled + step));
    this.typed.value = this.#history.value[this.#recalled] ?? this.#unsent;
  }

  async run(): Promise<void> {
    const command = this.typed.value.trim();
    const earlier = this.entries.value.slice(-KEPT_COMMANDS);
    if (command === "" || earlier.some(({ result }) => !result)) return;
    // As in bash, a leading space keeps a command out of the history.
    if (!this.typed.value.startsWith(" ") && command !== this.#history.value[0])
      this.#history.value = [command, ...this.#history.value].slice(0, KEPT_COMMANDS);
    this.typed.value = "";
    this.#recalled = -1;
    this.entries.value = command === "clear" ? [] : [...earlier, { command }];
    if (command === "clear") return;
    const result = await this.#project
      .saveEdits()
      .then(() => api<ExecResult>("POST", `${this.#project.path}/exec`, { body: { command } }))
      .catch((error) => ({ stdout: "", stderr: messageOf(error), exitCode: 1 }));
    this.entries.value = [...earlier, { command, result }];
  }
}

const terminalOf = perProject((project) => new Terminal(project));

const Result = ({ stdout, stderr, exitCode }: ExecResult) => (
  <>
    {stdout && <pre>{clip(stdout.trimEnd(), MAX_OUTPUT_CHARACTERS)}</pre>}
    {stderr && <pre class={exitCode === 0 ? "muted" : "failed"}>{clip(stderr.trimEnd(), MAX_OUTPUT_CHARACTERS)}</pre>}
    {exitCode !== 0 && <pre class="failed">exit code {exitCode}</pre>}
  </>
);

export function TerminalPane({ project }: PaneProps) {
  const terminal = terminalOf(project);
  const { scroller, jump } = useFollowBottom();
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!narrow.value) box.current?.focus();
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || event.shiftKey || event.ctrlKey || event.metaKey) return;
    const step = terminal.typed.value.includes("\n") ? undefined : STEPS[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) return terminal.recall(step);
    jump();
    terminal.run();
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it. */}
      <div ref={scroller} class="console" role="log" aria-label="Output" tabIndex={0}>
        <div>
          <pre class="muted">
            The agent's shell, at /app. Try ls, lint, tests, build or git status. ↑ recalls a command.
          </pre>
          {terminal.entries.value.map(({ command, result }, index) => (
            <div key={index} class="command">
              <pre>
                <strong>$ {command}</strong>
              </pre>
              {result ? <Result {...result} /> : <Spinner />}
            </div>
          ))}
        </div>
      </div>
      <div class="prompt">
        <span aria-hidden="true">$</span>
        <textarea
          ref={box}
          rows={1}
          aria-label="Command"
          autocapitalize="off"
          autocomplete="off"
          spellcheck={false}
          value={terminal.typed.value}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            terminal.typed.value = event.currentTarget.value;
          }}
        />
      </div>
    </>
  );
}
